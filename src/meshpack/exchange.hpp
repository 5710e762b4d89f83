#pragma once

// Ghost cells, boundary conditions, and the operators between levels.
#include <meshpack/exchange/flux_divergence.hpp>
#include <meshpack/exchange/ghost_exchange.hpp>
#include <meshpack/exchange/potential.hpp>
#include <meshpack/exchange/tile_loop.hpp>
#include <meshpack/field.hpp>
#include <meshpack/task.hpp>
