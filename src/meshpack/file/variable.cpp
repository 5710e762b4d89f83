#include <fmt/core.h>

#include <meshpack/field/fraction.hpp>
#include <meshpack/file/variable.hpp>

namespace meshpack {
namespace detail {

/// Called for the first of `width` cells in a row: one on a GPU, and the whole row on a CPU.
struct CopyFieldRows {
  Pack pack;
  FileRows rows;
  int width;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const Cell source = rows.source(cell);
    for (int n = 0; n < pack.variables(); ++n) {
      const Box elements = pack.elements(n);
      Real* const to = &rows(pack, cell, n);
      int done = 0;
      if (pack.allocated(source.block, n) && elements.contains(cell.index)) {
        const Real* const from = &pack(source, n);
        const int count = min(width, elements.upper[0] - cell.index[0]);
        for (; done < count; ++done) to[done] = from[done];
      }
      for (; done < width; ++done) to[done] = 0;
    }
  }
};

struct CopyFractionRows {
  Pack pack;
  FileRows rows;
  int scalars;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    const Cell source = rows.source(cell);
    for (int n = -scalars; n < 0; ++n)
      rows(pack, cell, rows.components + n) =
          fraction_of(pack(source, pack.variables() + n), pack(source));
  }
};

struct LoadFieldRows {
  Pack pack;
  FileRows rows;

  MESHPACK_INLINE void operator()(const Cell& cell, int n) const {
    if (pack.allocated(cell.block)) pack(cell, n) = rows(pack, cell, n);
  }
};

}  // namespace detail

Variable::Variable(const Field& field)
    : declaration_(field),
      source_(field),
      write_rows_([](const Stream& stream, const Pack& pack, const detail::FileRows& rows) {
        Box starts = pack.elements();
        const int width = detail::device_is_host ? starts.extent()[0] : 1;
        starts.upper[0] -= width - 1;
        for_each_cell(stream, "meshpack: copy a field to rows", pack, starts,
                      detail::CopyFieldRows{pack, rows, width});
      }) {}

Variable::Variable(Field declaration, int results, Field source, RowWriter write_rows)
    : declaration_(std::move(declaration)),
      source_(std::move(source)),
      write_rows_(std::move(write_rows)) {
  fractions_ = declaration_.components() - results;
  if ((fractions_ == 0 || fractions_ == source_.properties().scalars) && !declaration_.staggered())
    return;
  throw Error(fmt::format("the function for '{}' must return {} values for a cell, not {}",
                          declaration_.name(), declaration_.components(), results));
}

void Variable::check_source(const Field& declaration, const Field& source, int inputs) {
  if (inputs == source.components() - source.properties().scalars && !source.staggered()) return;
  throw Error(
      fmt::format("the function for '{}' takes {} values, so '{}' must be a cell field of {}",
                  declaration.name(), inputs, source.name(), inputs));
}

Index3 Variable::extent(detail::Internal, const BlockShape& shape) const {
  return detail::widened(shape.interior(), shape, declaration_.centering()).extent();
}

void Variable::to_rows(detail::Internal, const Stream& stream, Fields& fields, int first, int count,
                       Real* values, const int* chosen) const {
  const Pack pack = fields.pack(stream, source_).partition(first, count);
  const detail::FileRows rows{values, declaration_.components(),
                              extent(detail::internal, pack.shape()), chosen};
  write_rows_(stream, pack, rows);
  if (fractions_ > 0)
    for_each_cell(stream, "meshpack: copy fractions to rows", pack,
                  detail::CopyFractionRows{pack, rows, fractions_});
}

void Variable::from_rows(detail::Internal, const Stream& stream, Fields& fields, int first,
                         int count, const Real* values) const {
  const Pack pack = fields.pack(stream, declaration_).partition(first, count);
  const detail::FileRows rows{const_cast<Real*>(values), declaration_.components(),
                              extent(detail::internal, pack.shape())};
  for_each_element(stream, "meshpack: load a field", pack, detail::LoadFieldRows{pack, rows});
}

}  // namespace meshpack
