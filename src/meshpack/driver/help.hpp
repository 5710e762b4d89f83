#pragma once

#include <functional>
#include <string>
#include <vector>

#include <meshpack/driver/simulation.hpp>

// What -h prints. The keys, their defaults and their descriptions come from the code that reads
// them, and docs/deck-keys.md is made from this text.

namespace meshpack::detail {

using SetUp = std::function<void(Simulation&)>;

std::string usage_text(const std::string& program_name, const OwnFlags& flags);

/// A heading and a line for each key, by block; nothing if there are none.
std::string keys_text(const std::string& owner, const std::vector<KeyDescription>& keys);

/// The keys that `read_settings` knows.
std::vector<KeyDescription> keys_of_driver();

/// The other keys that a set-up function asks for, with any of its choices. Kokkos must be running.
std::vector<KeyDescription> keys_of_program(const SetUp& set_up, OwnFlags& flags);

}  // namespace meshpack::detail
