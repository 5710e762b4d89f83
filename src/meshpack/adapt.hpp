#pragma once

// Refinement criteria, remeshing, load balance and sparse storage.
#include <meshpack/adapt/remesher.hpp>
#include <meshpack/adapt/sparse_tracker.hpp>
#include <meshpack/exchange.hpp>
