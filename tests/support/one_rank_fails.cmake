# COMMAND runs the test `Harness` on two ranks. It must fail for its own reason, and end the job.
execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status OUTPUT_VARIABLE text ERROR_VARIABLE text)
if(NOT status EQUAL 1 OR NOT text MATCHES "\\[rank 1\\] [^\n]*communicator_test.cpp:[0-9]+: Expected"
   OR NOT text MATCHES "\\[rank 1\\] other ranks are stuck in Harness")
  message(FATAL_ERROR "expected rank 1 to fail and to end the job with status 1, but it ended with "
                      "${status}:\n${text}")
endif()
