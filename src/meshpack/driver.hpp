#pragma once

// A whole program around a set-up function.
#include <meshpack/adapt.hpp>
#include <meshpack/driver/run.hpp>
#include <meshpack/driver/simulation.hpp>
#include <meshpack/io.hpp>
#include <meshpack/solver.hpp>
