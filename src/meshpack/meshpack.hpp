#pragma once

// All of meshpack but <meshpack/stiff.hpp>.
#include <meshpack/algorithm.hpp>
#include <meshpack/analysis.hpp>
#include <meshpack/driver.hpp>
