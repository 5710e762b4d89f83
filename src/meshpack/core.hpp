#pragma once

// Numbers, indices, errors and Kokkos's lifetime.
#include <meshpack/core/box.hpp>
#include <meshpack/core/error.hpp>
#include <meshpack/core/numbers.hpp>
#include <meshpack/core/session.hpp>
#include <meshpack/core/spaces.hpp>
#include <meshpack/core/vec.hpp>
