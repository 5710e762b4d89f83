# An outside project builds against the unpacked CPack archive, and each public header there
# compiles alone.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

step(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -C ${CONFIG} -B ${SCRATCH})
file(GLOB archive ${SCRATCH}/meshpack-*.tar.gz)
file(REMOVE_RECURSE ${SCRATCH}/_CPack_Packages)
file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${SCRATCH}/unpacked)
file(GLOB prefix ${SCRATCH}/unpacked/*)

build_outside(tests/package/outside -DCMAKE_PREFIX_PATH=${prefix})
expect_no_architecture_flag()
step(build/outside)
expect("${output}" "integral = 0.5\n")
