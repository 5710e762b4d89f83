#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/file/saved_state.hpp>

namespace meshpack {

void SavedState::set_bytes(const std::string& name, const void* bytes, std::size_t size) {
  if (name.empty() || name == "." || name.find('/') != std::string::npos)
    throw Error(fmt::format("saved state needs a name with no '/' in it, not '{}'", name));
  const auto* const first = static_cast<const char*>(bytes);
  values_[name].assign(first, first + size);
}

const std::string& SavedState::find(const std::string& name, std::size_t item_size,
                                    bool is_list) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw InputError(fmt::format("no state is saved as '{}'", name));
  const std::size_t size = found->second.size();
  if (is_list ? size % item_size == 0 : size == item_size) return found->second;
  throw InputError(fmt::format("the state saved as '{}' has {} bytes, where {}{} are expected",
                               name, size, is_list ? "multiples of " : "", item_size));
}

}  // namespace meshpack
