#pragma once

// All of meshpack but <meshpack/stiff.hpp>.
#include <meshpack/algorithm.hpp>
#include <meshpack/driver.hpp>
