#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/field/reductions.hpp>

namespace meshpack::detail {

int groups_to_fill(const char* call, const Real* result, std::size_t size, int group_size,
                   bool takes_group) {
  if (size > 0 && !result)
    throw Error(fmt::format("{} was given a result view that has not been allocated", call));
  const int values = count_as_int(call, size);
  if (takes_group ? values % group_size != 0 : values != group_size) {
    throw Error(fmt::format("{} has {} results{}, but a view of {} for them", call, group_size,
                            takes_group ? " for each n" : "", values));
  }
  return values / group_size;
}

}  // namespace meshpack::detail
