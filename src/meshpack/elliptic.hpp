#pragma once

// Multigrid and Krylov solvers for a u − ∇·(b ∇u) = f; see docs/elliptic.md.
#include <meshpack/elliptic/solver.hpp>
#include <meshpack/exchange.hpp>
