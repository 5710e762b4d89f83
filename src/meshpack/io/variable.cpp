#include <fmt/core.h>

#include <meshpack/io/variable.hpp>

namespace meshpack {
namespace detail {

struct StageField {
  Pack run;
  Staging staging;

  MESHPACK_INLINE void operator()(const Cell& cell) const {
    for (int n = 0; n < run.variables(); ++n)
      staging(run, cell, n) = run.load_or_zero<1>(cell, n)[0];
  }
};

}  // namespace detail

Variable::Variable(const Field& field)
    : declaration_(field),
      source_(field),
      stager_([](const Stream& stream, const Pack& run, const detail::Staging& staging) {
        for_each_cell(stream, "meshpack: stage a field", run, detail::StageField{run, staging});
      }) {}

Variable::Variable(Field declaration, int results, Field source, int inputs, Stager stager)
    : declaration_(std::move(declaration)), source_(std::move(source)), stager_(std::move(stager)) {
  if (inputs == source_.components() && results == declaration_.components()) return;
  throw Error(fmt::format("the function for '{}' must turn {} values into {}, not {} into {}",
                          declaration_.name(), source_.components(), declaration_.components(),
                          inputs, results));
}

void Variable::stage(const Stream& stream, Fields& fields, int first, int count,
                     Real* values) const {
  stager_(stream, fields.pack(stream, source_).partition(first, count),
          {values, declaration_.components()});
}

}  // namespace meshpack
