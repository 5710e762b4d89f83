#pragma once

// Blocks, their order, their owners and their geometry.
#include <meshpack/comm.hpp>
#include <meshpack/mesh/block_set.hpp>
#include <meshpack/mesh/coordinates.hpp>
#include <meshpack/mesh/mesh.hpp>
