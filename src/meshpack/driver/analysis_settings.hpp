#pragma once

#include <string>
#include <vector>

#include <meshpack/analysis/reduced.hpp>
#include <meshpack/deck/deck.hpp>
#include <meshpack/driver/declarations.hpp>
#include <meshpack/picture/picture.hpp>

// The deck's keys for an output that is computed from the fields. Every error names its key.

namespace meshpack::detail {

Picture read_picture(Deck& deck, const std::string& block, const Declarations& program,
                     std::vector<std::string>& warnings);

/// `type` is the output's `file_type`: slice, projection, profile or histogram.
Analysis read_analysis(Deck& deck, const std::string& block, const std::string& type,
                       const Declarations& program, int max_level);

}  // namespace meshpack::detail
