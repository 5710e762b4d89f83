#pragma once

// Sets of particles on a mesh: loops, migration, interpolation and deposits.
#include <meshpack/field.hpp>
#include <meshpack/particle/interpolator.hpp>
#include <meshpack/particle/particle_set.hpp>
