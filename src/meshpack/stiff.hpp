#pragma once

// The operator-split step for stiff sources; see docs/stiff.md. It needs Kokkos Kernels, so no
// other header includes it: link meshpack::kernels, and include it yourself.

#include <meshpack/algorithm.hpp>
#include <meshpack/field.hpp>
#include <meshpack/stiff/step.hpp>
