#pragma once

// Sets of particles on a mesh: loops, reductions, migration, interpolation and deposits.
#include <meshpack/field.hpp>
#include <meshpack/particle/interpolator.hpp>
#include <meshpack/particle/particle_set.hpp>
#include <meshpack/particle/reductions.hpp>
