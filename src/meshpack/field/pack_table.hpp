#pragma once

#include <string>
#include <variant>

#include <meshpack/exec/view_of_views.hpp>
#include <meshpack/field/fields.hpp>

namespace meshpack::detail {

/// One cached pack: a view of views under a policy chosen at run time, and the handle made from it.
/// A stale one is rebuilt in place, which reuses the table's memory.
template <class Inner, class Handle>
class PackTable {
 public:
  PackTable(const std::string& label, PackPolicy policy)
      : table_(policy == PackPolicy::managed ? Either(ViewOfViews<Inner, Managed, 2>(label))
                                             : Either(ViewOfViews<Inner, Unmanaged, 2>(label))) {}

  /// Returns the new table's first entry on the device.
  template <class Make>
  const Inner* rebuild(const Stream& stream, int rows, int columns, const Make& make) {
    return std::visit(
        [&](auto& table) {
          table.rebuild(stream, rows, columns, make);
          return table.view().data();
        },
        table_);
  }

  /// Orders `stream` after the last rebuild, which may have been queued on another.
  void make_visible(const Stream& stream) const {
    std::visit([&](const auto& table) { table.make_visible(stream); }, table_);
    records.make_visible(stream);
  }

  Handle handle;
  Table<VariableRecord> records{"pack records"};  ///< empty unless the program has checked files

 private:
  using Either = std::variant<ViewOfViews<Inner, Managed, 2>, ViewOfViews<Inner, Unmanaged, 2>>;

  Either table_;
};

}  // namespace meshpack::detail
