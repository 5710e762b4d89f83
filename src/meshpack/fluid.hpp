#pragma once

// Gas physics for a Simulation; see docs/fluid.md. Link meshpack::fluid.
#include <meshpack/driver.hpp>
#include <meshpack/fluid/gas.hpp>
