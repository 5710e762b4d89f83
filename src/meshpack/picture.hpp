#pragma once

// Slices and projections of fields, as PNG files.
#include <meshpack/field.hpp>
#include <meshpack/picture/picture.hpp>
