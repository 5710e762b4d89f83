#pragma once

#include <concepts>

#include <meshpack/algorithm/operands.hpp>
#include <meshpack/core/error.hpp>
#include <meshpack/exec/launch.hpp>
#include <meshpack/exec/memory.hpp>

namespace meshpack {
namespace detail {

template <class To, class From>
struct CopyElements {
  To to;
  From from;

  MESHPACK_INLINE void operator()(std::int64_t n) const { to[n] = from[n]; }
};

}  // namespace detail

/// Copies between views of one type and shape that do not overlap. Layouts may differ in device and
/// pinned memory. Ordinary host memory needs the same contiguous layout on both sides, and blocks.
template <detail::AnyView To, detail::AnyView From>
  requires detail::Writable<To> && std::same_as<detail::ValueOf<To>, detail::ValueOf<From>> &&
           std::is_trivially_copyable_v<detail::ValueOf<To>> && (To::rank() == From::rank())
void copy(const Stream& stream, const To& to, const From& from) {
  using Target = detail::ElementsToWrite<To>;
  using Source = detail::ElementsToRead<From>;
  const Target target(to);
  const Source source(from);
  bool same_bytes = detail::is_contiguous(to) && detail::is_contiguous(from);
  for (int axis = 0; axis < Target::axes; ++axis) {
    detail::require_same_extent("copy", target.extents[axis], source.extents[axis]);
    same_bytes &= target.extents[axis] <= 1 || target.strides[axis] == source.strides[axis];
  }
  if (same_bytes || to.size() == 0) {
    detail::copy_bytes(stream, to.data(), from.data(), to.size() * sizeof(detail::ValueOf<To>));
  } else if constexpr (detail::KernelView<To> && detail::KernelView<From>) {
    detail::launch(stream, "meshpack::copy", to.size(),
                   detail::CopyElements<Target, Source>{target, source});
  } else {
    throw Error("a copy to or from ordinary host memory needs one contiguous layout on both sides");
  }
}

}  // namespace meshpack
