#pragma once

#include <cstdint>
#include <string_view>

namespace meshpack::detail {

/// Throws InputError if `size` bytes are too many for a deck.
void check_deck_size(std::uintmax_t size, std::string_view source_name);

}  // namespace meshpack::detail
