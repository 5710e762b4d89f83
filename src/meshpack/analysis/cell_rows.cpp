#include <algorithm>

#include <fmt/core.h>

#include <meshpack/analysis/cell_rows.hpp>

namespace meshpack::detail {

std::vector<OneComponent> each_component(const std::vector<Components>& variables) {
  std::vector<OneComponent> all;
  for (const auto& [variable, only] : variables) {
    const Field& field = variable.declaration();
    if (only && (*only < 0 || *only >= field.components())) {
      throw InputError(fmt::format("'{}' has components 0 to {}, and not {}", field.name(),
                                   field.components() - 1, *only));
    }
    if (field.staggered())
      throw InputError(fmt::format("this needs values in cells, and '{}' has none", field.name()));
    for (int n = 0; n < field.components(); ++n) {
      if (only.value_or(n) == n) all.push_back({variable, n});
    }
  }
  return all;
}

std::optional<OneComponent> weight_component(const std::optional<Components>& weight) {
  if (!weight) return {};
  const std::vector<OneComponent> all = each_component({*weight});
  if (all.size() == 1) return all.front();
  throw InputError(fmt::format("a weight is one component, such as '{}', but '{}' has {}",
                               all.front().name(), weight->variable.declaration().name(),
                               all.size()));
}

std::vector<OneComponent> with_weight(std::vector<OneComponent> inputs,
                                      const std::optional<Components>& weight) {
  const auto factor = weight_component(weight);
  if (factor && !inputs.empty()) inputs.push_back(*factor);
  return inputs;
}

CellRows::CellRows(const Stream& its_stream, MemoryPool& its_memory, Fields& fields,
                   const std::vector<OneComponent>& components)
    : stream(its_stream),
      memory(its_memory),
      fields_(fields),
      geometry_(fields.geometry(internal, stream)),
      cells_(fields.mesh().block_shape().interior().size()) {
  std::int64_t width = 0;
  for (const OneComponent& component : components) {
    if (find(component.variable)) continue;
    sources_.push_back({component.variable, width});
    width += component.variable.declaration().components();
  }
  // A core keeps its part in the cache, and a GPU gets enough work for each launch.
  const std::int64_t bytes =
      device_is_host ? std::int64_t{stream.space().concurrency()} << 20 : std::int64_t{128} << 20;
  const std::int64_t fitting = bytes / ((width + 2) * cells_ * std::int64_t{sizeof(Real)});
  capacity_ = static_cast<int>(std::clamp<std::int64_t>(fitting, 1, max(mesh().blocks(), 1)));
  rows_ = memory.device<Real>(stream, width * cells_ * capacity_);
}

const CellRows::Source* CellRows::find(const Variable& variable) const {
  const auto found = std::ranges::find_if(sources_, [&](const Source& source) {
    return source.variable.declaration() == variable.declaration();
  });
  return found == sources_.end() ? nullptr : &*found;
}

Real* CellRows::rows_of(const Source& source) const {
  return rows_.data() + source.components_before * cells_ * capacity_;
}

CellValues CellRows::values(const std::optional<OneComponent>& component) const {
  const Source* const source = component ? find(component->variable) : nullptr;
  if (!component || !source) return {};
  return {rows_of(*source) + std::int64_t{component->index} * cells_,
          std::int64_t{source->variable.declaration().components()} * cells_};
}

void CellRows::for_each_batch(const std::function<bool(int)>& wanted,
                              const std::function<void(const BlockBatch&)>& visit) {
  std::vector<int> blocks;
  for (int block = 0; block < mesh().blocks(); ++block) {
    if (!wanted || wanted(block)) blocks.push_back(block);
  }
  const Buffer<int> chosen = upload(blocks);
  for (int first = 0; first < std::ssize(blocks); first += capacity_) {
    const int count = min(capacity_, static_cast<int>(blocks.size()) - first);
    for (const Source& source : sources_)
      source.variable.to_rows(internal, stream, fields_, first, count, rows_of(source),
                              chosen.data());
    visit({chosen.data() + first, count});
  }
}

}  // namespace meshpack::detail
