#pragma once

// All of meshpack.
#include <meshpack/driver.hpp>
