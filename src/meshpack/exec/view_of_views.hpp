#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include <meshpack/core/error.hpp>
#include <meshpack/exec/table.hpp>

namespace meshpack {

/// The table shares ownership of its inner views' data.
struct Managed {};
/// The table only points at the data; whoever filled it keeps the data alive.
struct Unmanaged {};

/// A device view, of rank 1 or 2, whose elements are device views. This object owns the table and
/// stays on the host; kernels capture `view()`. See docs/views-of-views.md.
///
/// Both policies give kernels the same type, so a policy can be chosen at run time and a kernel is
/// compiled once. An object is not safe to change from two threads at once. Destroying it waits for
/// the device.
template <class Inner, class Ownership = Managed, int Rank = 1>
class ViewOfViews {
  static_assert(Kokkos::is_view_v<Inner>, "the elements of a ViewOfViews are Kokkos views");
  static_assert(std::same_as<Ownership, Managed> || std::same_as<Ownership, Unmanaged>,
                "the ownership policy is meshpack::Managed or meshpack::Unmanaged");
  static_assert(Rank == 1 || Rank == 2, "a ViewOfViews has one or two outer indices");

 public:
  /// What kernels capture. It keeps nothing alive.
  using View =
      detail::UnmanagedView<DeviceView<std::conditional_t<Rank == 1, const Inner*, const Inner**>>>;

  /// An empty table; the label names its allocations.
  explicit ViewOfViews(std::string label) : table_(std::move(label)) {}
  ViewOfViews(std::string label, detail::Mirroring mirroring)
      : table_(std::move(label), mirroring) {}

  ViewOfViews(ViewOfViews&& other) noexcept
      : table_(std::move(other.table_)), extents_(std::exchange(other.extents_, {})) {}
  ViewOfViews& operator=(ViewOfViews&& other) noexcept {
    table_ = std::move(other.table_);
    extents_ = std::exchange(other.extents_, {});
    return *this;
  }

  /// Replaces every entry with `make(i)`, which runs on the calling thread and may return an empty
  /// view. Work queued on `stream` earlier still sees the old entries; work queued later must
  /// capture a fresh `view()`. Does not wait for the stream. If `make` throws, nothing changes.
  template <std::invocable<std::size_t> Make>
    requires(Rank == 1)
  void rebuild(const Stream& stream, std::size_t size, const Make& make) {
    build(stream, size, 1, [&](std::size_t i, std::size_t) { return make(i); });
  }

  /// The same for rank 2, with `make(i, j)`.
  template <std::invocable<std::size_t, std::size_t> Make>
    requires(Rank == 2)
  void rebuild(const Stream& stream, std::size_t rows, std::size_t columns, const Make& make) {
    build(stream, rows, columns, make);
  }

  /// A rebuild that keeps the entries whose indices remain valid; new entries are empty.
  void resize(const Stream& stream, std::size_t size)
    requires(Rank == 1)
  {
    reshape(stream, size, 1);
  }

  void resize(const Stream& stream, std::size_t rows, std::size_t columns)
    requires(Rank == 2)
  {
    reshape(stream, rows, columns);
  }

  /// Drops the replaced entries that the device has finished with. Every rebuild does this too.
  void release_finished(const Stream& stream) { table_.release_finished(stream); }

  /// Orders later work on another stream after the last rebuild. Does not block on CUDA.
  void make_visible(const Stream& stream) const { table_.make_visible(stream); }

  /// The table for kernels, valid for work queued before the next rebuild, resize or destruction.
  /// It is ready on the stream that built it; other streams need `make_visible`.
  View view() const {
    if constexpr (Rank == 1) {
      return View(table_.device(), extents_[0]);
    } else {
      return View(table_.device(), extents_[0], extents_[1]);
    }
  }

  /// An entry as the host sees it, for `deep_copy` or its extents. Throws if out of range.
  const Inner& host(std::size_t i) const
    requires(Rank == 1)
  {
    return checked_entry(i, 0);
  }

  const Inner& host(std::size_t i, std::size_t j) const
    requires(Rank == 2)
  {
    return checked_entry(i, j);
  }

  std::size_t extent(int dimension) const { return dimension < Rank ? extents_.at(dimension) : 1; }
  std::size_t size() const { return table_.size(); }

 private:
  template <class Make>
  void build(const Stream& stream, std::size_t rows, std::size_t columns, const Make& make) {
    std::size_t size = 0;
    if (__builtin_mul_overflow(rows, columns, &size) || size > PTRDIFF_MAX / (2 * sizeof(Inner))) {
      throw Error("a ViewOfViews cannot have that many entries; is an extent negative?");
    }
    table_.build(stream, size, [&](std::size_t n) -> Inner {
      if constexpr (std::same_as<Ownership, Managed>) {
        return make(n / columns, n % columns);
      } else {
        return detail::UnmanagedView<Inner>(make(n / columns, n % columns));
      }
    });
    extents_ = {rows, columns};
  }

  void reshape(const Stream& stream, std::size_t rows, std::size_t columns) {
    build(stream, rows, columns, [&](std::size_t i, std::size_t j) {
      return i < extents_[0] && j < extents_[1] ? checked_entry(i, j) : Inner();
    });
  }

  const Inner& checked_entry(std::size_t i, std::size_t j) const {
    if (i >= extents_[0] || j >= extents_[1]) throw Error("a ViewOfViews index is out of range");
    return table_.host(i * extents_[1] + j);
  }

  detail::Table<Inner> table_;
  std::array<std::size_t, 2> extents_{};
};

}  // namespace meshpack
