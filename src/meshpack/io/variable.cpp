#include <fmt/core.h>

#include <meshpack/io/variable.hpp>

namespace meshpack {
namespace detail {

struct StageField {
  Pack run;
  Staging staging;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    for (int n = 0; n < run.variables(); ++n) {
      staging(run, cell, n) =
          run.elements(n).contains(cell.index) ? run.load_or_zero<1>(cell, n)[0] : 0;
    }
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
        for_each_cell(stream, "meshpack: stage a field", run, run.elements(),
                      detail::StageField{run, staging});
      }) {}

Variable::Variable(Field declaration, int results, Field source, Stager stager)
    : declaration_(std::move(declaration)), source_(std::move(source)), stager_(std::move(stager)) {
  if (results == declaration_.components() && !declaration_.staggered()) return;
  throw Error(fmt::format("the function for '{}' must return {} values for a cell, not {}",
                          declaration_.name(), declaration_.components(), results));
}

void Variable::check_source(const Field& declaration, const Field& source, int inputs) {
  if (inputs == source.components() && !source.staggered()) return;
  throw Error(
      fmt::format("the function for '{}' takes {} values, so '{}' must be a cell field of {}",
                  declaration.name(), inputs, source.name(), inputs));
}

Index3 Variable::extent(const BlockShape& shape) const {
  return detail::widened(shape.interior(), shape, declaration_.centering()).extent();
}

void Variable::stage(const Stream& stream, Fields& fields, int first, int count,
                     Real* values) const {
  const Pack run = fields.pack(stream, source_).partition(first, count);
  stager_(stream, run, {values, declaration_.components(), extent(run.shape())});
}

void Variable::load(const Stream& stream, Fields& fields, int first, int count,
                    const Real* values) const {
  const Pack run = fields.pack(stream, declaration_).partition(first, count);
  const detail::Staging staging{const_cast<Real*>(values), declaration_.components(),
                                extent(run.shape())};
  for_each_element(stream, "meshpack: load a field", run, detail::LoadField{run, staging});
}

}  // namespace meshpack
