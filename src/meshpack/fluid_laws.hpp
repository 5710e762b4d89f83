#pragma once

// The templates behind <meshpack/fluid.hpp>, for another equation of state or a law of your own.
// Their kernels are compiled in your file.
#include <meshpack/fluid.hpp>
#include <meshpack/fluid/own_gas.hpp>
