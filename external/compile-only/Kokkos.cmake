# The Kokkos package of the presets that only compile: headers that bootstrap has set up for one GPU
# backend, the options that a Kokkos built for it would pass on, and no library.
get_filename_component(_prefix "${Kokkos_DIR}/../../.." ABSOLUTE)
set(Kokkos_DEVICES ${MESHPACK_BACKEND} SERIAL)
if(NOT TARGET Kokkos::kokkos)
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkos INTERFACE "${_prefix}/include/kokkos")
endif()

# Clang reads the host's code too while it compiles for a device, so one pass checks both.
if(MESHPACK_BACKEND STREQUAL CUDA)
  set(Kokkos_CXX_COMPILER_ID NVIDIA)
elseif(MESHPACK_BACKEND STREQUAL HIP)
  file(GLOB_RECURSE _device_library "${_prefix}/lib/*/ockl.bc")
  cmake_path(GET _device_library PARENT_PATH _device_library)
  target_compile_options(Kokkos::kokkos INTERFACE -xhip --offload-arch=gfx942 --offload-device-only
    --no-gpu-bundle-output -S -Qunused-arguments
    "--rocm-path=${_prefix}" "--rocm-device-lib-path=${_device_library}")
  # ROCm 6's headers read a macro that Clang 22 no longer defines.
  target_compile_definitions(Kokkos::kokkos INTERFACE __AMDGCN_WAVEFRONT_SIZE=64)
  target_include_directories(Kokkos::kokkos INTERFACE "${_prefix}/include")
  # Clang's driver lists no headers in a device's pass, so ask the compiler behind it.
  set(CMAKE_DEPFILE_FLAGS_CXX "-Xclang -dependency-file -Xclang <DEP_FILE> -Xclang -MT -Xclang <DEP_TARGET>")
  unset(_device_library)
elseif(MESHPACK_BACKEND STREQUAL SYCL)
  target_compile_options(Kokkos::kokkos INTERFACE -fsycl -fsycl-device-only -fsycl-unnamed-lambda
    -fno-sycl-id-queries-fit-in-int)
endif()
unset(_prefix)
