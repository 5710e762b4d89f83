#include <fmt/core.h>

#include <meshpack/mesh/block_key.hpp>

namespace meshpack::detail {

std::string key_text(const BlockKey& key) {
  return fmt::format("level {}, position ({}, {}, {})", key.level, key.position[0], key.position[1],
                     key.position[2]);
}

}  // namespace meshpack::detail
