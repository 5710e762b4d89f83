set(MESHPACK_ARCH native CACHE STRING "What meshpack_tune passes to -march; empty for nothing")

# meshpack_tune(TARGET) compiles a target's kernels the way the fused solver wants:
#  - for this processor, and without errno or traps, so that loops with sqrt and selects vectorise;
#  - without implicit fused multiply-adds, so that an expression rounds alike wherever it is
#    inlined. That is what keeps symmetric problems exactly symmetric; meshpack::mul_add fuses.
function(meshpack_tune target)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
    message(STATUS "meshpack_tune knows no options for ${CMAKE_CXX_COMPILER_ID}")
    return()
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
    # The model resets the options below, so it must come first. CMake then drops the library's.
    target_compile_options(${target} PRIVATE -fp-model=precise -Wno-overriding-option)
  endif()
  target_compile_options(${target} PRIVATE -fno-math-errno -fno-trapping-math -ffp-contract=off)
  get_target_property(uses_nvcc meshpack::meshpack MESHPACK_USES_NVCC)
  if(uses_nvcc)
    target_compile_options(${target} PRIVATE --fmad=false)
  elseif(MESHPACK_ARCH)
    target_compile_options(${target} PRIVATE -march=${MESHPACK_ARCH})
  endif()
endfunction()
