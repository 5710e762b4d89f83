#pragma once

// Slices of fields, as PNG files.
#include <meshpack/field.hpp>
#include <meshpack/picture/picture.hpp>
