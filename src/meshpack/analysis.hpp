#pragma once

// What is computed from fields to look at a run: values at points.
#include <meshpack/analysis/values_at.hpp>
#include <meshpack/field.hpp>
