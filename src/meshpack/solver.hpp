#pragma once

// The fused finite-volume solver.
#include <meshpack/exchange.hpp>
#include <meshpack/solver/solver.hpp>
