#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace meshpack::detail {

/// Throws InputError if `size` bytes are too many for that kind of file: a deck, or a table.
void check_input_size(std::uintmax_t size, std::string_view source_name, const char* kind);

/// The raw bytes of a file or pipe, up to that size.
std::string read_input_file(const std::filesystem::path& path, const char* kind);

}  // namespace meshpack::detail
