#pragma once

// All of meshpack but <meshpack/stiff.hpp> and the fluid library.
#include <meshpack/algorithm.hpp>
#include <meshpack/analysis.hpp>
#include <meshpack/driver.hpp>
#include <meshpack/elliptic.hpp>
