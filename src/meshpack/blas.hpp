#pragma once

// Handles of the GPU's own BLAS, for a DeviceContext to keep. A program that includes this links
// cuBLAS on CUDA, or rocBLAS on HIP. Other backends have no such handles, and it declares nothing.
#include <meshpack/exec.hpp>
#include <meshpack/exec/blas_handle.hpp>
