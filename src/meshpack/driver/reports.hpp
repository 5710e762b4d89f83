#pragma once

#include <string>

#include <meshpack/driver/settings.hpp>

// The texts that a program prints instead of running, or before it.

namespace meshpack::detail {

/// For -c.
std::string build_text();

/// For -m: the blocks, their partition and the memory of the fullest rank.
std::string plan_text(const Settings& settings, const Declarations& program, const BlockTree& tree,
                      int ranks);

/// Throws an InputError if the root blocks, one refined region or a reduced output cannot fit in
/// memory. Collective.
void check_memory(const Communicator& ranks, const Settings& settings, const Declarations& program);

}  // namespace meshpack::detail
