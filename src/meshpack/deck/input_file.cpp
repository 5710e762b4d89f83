// Getting the bytes of a deck or a table from the file system.
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fmt/core.h>

#include <meshpack/deck/deck.hpp>
#include <meshpack/deck/input_file.hpp>

namespace meshpack {

void detail::check_input_size(std::uintmax_t size, std::string_view source_name, const char* kind) {
  constexpr std::uintmax_t most_mebibytes = 16;
  if (size > most_mebibytes << 20) {
    throw InputError(fmt::format("{}: too large for a {}: the limit is {} MiB", source_name, kind,
                                 most_mebibytes));
  }
}

std::string Deck::read_file(const std::filesystem::path& path) {
  return detail::read_input_file(path, "deck");
}

std::string detail::read_input_file(const std::filesystem::path& path, const char* kind) {
  const std::string name = path.string();
  const auto unreadable = [&](std::string_view cause) {
    return InputError(fmt::format("{}: cannot read the {}: {}", name, kind, cause));
  };
  std::error_code failed;
  if (std::filesystem::is_directory(path, failed)) throw unreadable("it is a folder, not a file");
  const std::uintmax_t size = std::filesystem::file_size(path, failed);
  if (!failed) check_input_size(size, name, kind);

  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(name.c_str(), "rb"), close);
  if (!file) throw unreadable(std::generic_category().message(errno));

  std::string bytes;
  std::array<char, 4096> chunk;
  while (!std::feof(file.get())) {
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get());
    if (std::ferror(file.get())) throw unreadable(std::generic_category().message(errno));
    bytes.append(chunk.data(), count);
    check_input_size(bytes.size(), name, kind);  // pipes and devices have no size to ask for
  }
  return bytes;
}

}  // namespace meshpack
