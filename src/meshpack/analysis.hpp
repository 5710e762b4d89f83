#pragma once

// What is computed from fields to look at a run: slices, projections, profiles, histograms, and
// values at points.
#include <meshpack/analysis/reduced.hpp>
#include <meshpack/analysis/values_at.hpp>
#include <meshpack/field.hpp>
