# Runs `${program} ${case}`, which must pass its right use, and then fail with `${message}`.
execute_process(COMMAND ${program} ${case} RESULT_VARIABLE status
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(FIND "${output}" "the right use has passed" passed_at)
string(FIND "${output}" "${message}" message_at)
if(status STREQUAL "0" OR passed_at EQUAL -1 OR message_at EQUAL -1)
  message(FATAL_ERROR "expected a failure with \"${message}\"; got status ${status} and:\n${output}")
endif()
