#include <fmt/core.h>

#include <meshpack/field/fraction.hpp>
#include <meshpack/file/variable.hpp>

namespace meshpack {
namespace detail {

/// Called for the first of `width` cells in a row: one on a GPU, and the whole row on a CPU.
struct StageField {
  Pack run;
  Staging staging;
  int width;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    for (int n = 0; n < run.variables(); ++n) {
      const Box elements = run.elements(n);
      Real* const to = &staging(run, cell, n);
      int done = 0;
      if (run.allocated(cell.block, n) && elements.contains(cell.index)) {
        const Real* const from = &run(cell, n);
        const int count = min(width, elements.upper[0] - cell.index[0]);
        for (; done < count; ++done) to[done] = from[done];
      }
      for (; done < width; ++done) to[done] = 0;
    }
  }
};

struct StageFractions {
  Pack run;
  Staging staging;
  int scalars;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    for (int n = -scalars; n < 0; ++n)
      staging(run, cell, staging.components + n) =
          fraction_of(run(cell, run.variables() + n), run(cell));
  }
};

struct LoadField {
  Pack run;
  Staging staging;

  MESHPACK_INLINE void operator()(const Cell& cell, int n) const {
    if (run.allocated(cell.block)) run(cell, n) = staging(run, cell, n);
  }
};

}  // namespace detail

Variable::Variable(const Field& field)
    : declaration_(field),
      source_(field),
      stager_([](const Stream& stream, const Pack& run, const detail::Staging& staging) {
        Box starts = run.elements();
        const int width = detail::device_is_host ? starts.extent()[0] : 1;
        starts.upper[0] -= width - 1;
        for_each_cell(stream, "meshpack: stage a field", run, starts,
                      detail::StageField{run, staging, width});
      }) {}

Variable::Variable(Field declaration, int results, Field source, Stager stager)
    : declaration_(std::move(declaration)), source_(std::move(source)), stager_(std::move(stager)) {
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

void Variable::stage(detail::Internal, const Stream& stream, Fields& fields, int first, int count,
                     Real* values) const {
  const Pack run = fields.pack(stream, source_).partition(first, count);
  const detail::Staging staging{values, declaration_.components(),
                                extent(detail::internal, run.shape())};
  stager_(stream, run, staging);
  if (fractions_ > 0)
    for_each_cell(stream, "meshpack: stage fractions", run,
                  detail::StageFractions{run, staging, fractions_});
}

void Variable::load(detail::Internal, const Stream& stream, Fields& fields, int first, int count,
                    const Real* values) const {
  const Pack run = fields.pack(stream, declaration_).partition(first, count);
  const detail::Staging staging{const_cast<Real*>(values), declaration_.components(),
                                extent(detail::internal, run.shape())};
  for_each_element(stream, "meshpack: load a field", run, detail::LoadField{run, staging});
}

}  // namespace meshpack
