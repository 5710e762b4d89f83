#pragma once

// The fused finite-volume solver, and the method of lines for schemes of your own.
#include <meshpack/exchange.hpp>
#include <meshpack/solver/method_of_lines.hpp>
#include <meshpack/solver/solver.hpp>
