#include <fmt/core.h>

#include <meshpack/exchange/element_operators.hpp>
#include <meshpack/exchange/field_rules.hpp>

namespace meshpack::detail {

/// Every child gets its parent's value.
struct Injection {
  using State = Vec<1>;
  static constexpr int radius = 0;

  MESHPACK_INLINE Children<State> operator()(const LevelStencil<State>& coarse) const {
    const State parent = coarse({0, 0, 0});
    return {parent, parent, parent, parent, parent, parent, parent, parent};
  }
};

struct LargestChild {
  using State = Vec<1>;

  MESHPACK_INLINE State operator()(const Children<State>& fine) const {
    Real largest = fine[0][0];
    MESHPACK_UNROLL
    for (int child = 1; child < 8; ++child) largest = max(largest, fine[child][0]);
    return {largest};
  }
};

/// The mean over the volume, on a curved or stretched mesh.
struct RestrictByVolume {
  static constexpr bool thread_has_siblings = false;
  LevelArguments arguments;

  MESHPACK_INLINE void operator()(const Team& team, const Transfer& transfer) const {
    const NeighborhoodPack& source = arguments.source;
    const BlockShape& shape = source.pack().shape();
    const BlockGeometry& block = source.pack().geometry(transfer.from.block);
    if (!arguments.endpoints.target<1>(transfer, arguments.first_variable).first.data) return;
    for_each_index<Iterations::ordered>(team, {{}, transfer.extent}, [&](const Index3& index) {
      const Cell first{transfer.from.block,
                       transfer.from.corner + times(shape.refinement(), index)};
      const auto shares = [&](int volume) {
        Children<Real> all;
        MESHPACK_UNROLL
        for (int child = 0; child < 8; ++child) {
          all[child] = share_of_parent(
              block, shape, first.index + child_offset(child, shape.refinement()), volume, 7);
        }
        return all;
      };
      const Children<Real> plain = shares(column::volume);
      for (int n = 0; n < source.pack().variables(); ++n) {
        Children<Real> fine;
        MESHPACK_UNROLL
        for (int child = 0; child < 8; ++child)
          fine[child] = source.load<1>(first + child_offset(child, shape.refinement()), n)[0];
        const Real mean = n == arguments.angular
                              ? dot(shares(column::volume + column::measure_columns), fine)
                              : dot(plain, fine);
        arguments.endpoints.target<1>(transfer, arguments.first_variable + n).store(index, {mean});
      }
    });
  }
};

void FieldRules::refuse_unless_uniform(const Field& field) const {
  if (uniform_ || field.properties().integer) return;
  throw InputError(fmt::format(
      "on a curved or stretched mesh, field '{}' must keep the default operators between levels",
      field.name()));
}

void FieldRules::set_momentum(const Field& field, int first) {
  if (azimuth_ > 0 &&
      std::exchange(momenta_.try_emplace(field.original(), -1).first->second, first) != first)
    ++revision_;
}

int FieldRules::angular_component(const Field& field) const {
  const auto found = momenta_.find(field.original());
  return found == momenta_.end() || field.staggered() ? -1 : found->second + azimuth_;
}

void FieldRules::add_boundary(const std::string& name, const Field& field,
                              BoundaryLauncher launcher) {
  if (name == "periodic")
    throw Error("a periodic boundary cannot be replaced; choose another name");
  boundaries_[{name, field.original()}] = std::move(launcher);
  ++revision_;
}

void FieldRules::set_restriction(const Field& field, LevelRule rule) {
  refuse_unless_uniform(field);
  restrictions_[{field.original(), field.centering()}] = std::move(rule);
  ++revision_;
}

void FieldRules::set_prolongation(const Field& field, LevelRule rule) {
  refuse_unless_uniform(field);
  prolongations_[{field.original(), field.centering()}] = std::move(rule);
  ++revision_;
}

void FieldRules::suggest_prolongation(const Field& field, LevelLauncher launcher,
                                      const void* author) {
  suggestions_[field.original()] = {std::move(launcher), author};
  ++revision_;
}

void FieldRules::withdraw_prolongation(const Field& field, const void* author) {
  const auto found = suggestions_.find(field.original());
  if (found == suggestions_.end() || found->second.second != author) return;
  suggestions_.erase(found);
  ++revision_;
}

void FieldRules::set_axial_vector(const Field& field, const AxialVector& vector) {
  if (std::exchange(axial_vectors_[field.original()], vector) != vector) ++revision_;
}

BoundaryLauncher FieldRules::boundary(const std::string& name, const Field& field) const {
  const Field original = field.original();
  if (const auto added = boundaries_.find({name, original}); added != boundaries_.end())
    return added->second;
  const auto axial = axial_vectors_.find(original);
  BoundaryLauncher launcher =
      built_in_boundary(name, field, axial == axial_vectors_.end() ? AxialVector{} : axial->second);
  if (launcher && (name != "polar" || azimuth_ > 0)) return launcher;
  if (original.has(Property::derived)) return built_in_boundary("outflow", original);
  std::string known;
  for (const auto& [key, added] : boundaries_) {
    if (key.second == original)
      known += fmt::format("{}'{}'", known.empty() ? "" : ", ", key.first);
  }
  throw InputError(fmt::format(
      "the mesh has the boundary '{}', but add_boundary gave it no function for field '{}' ({})",
      name, original.name(),
      known.empty() ? "a field that is declared derived needs none" : "it has " + known));
}

void FieldRules::check_boundary(const std::string& name, const Field& field,
                                const BlockShape& shape, int axis) const {
  boundary(name, field);
  const int least = extrapolation_degree(name) + 1;
  if (shape.cells[axis] >= least || field.properties().integer ||
      boundaries_.contains({name, field.original()}))
    return;
  throw InputError(fmt::format(
      "the boundary '{}' of field '{}' needs blocks of at least {} cells along x{}, not {}; use "
      "larger blocks or a lower degree",
      name, field.name(), least, axis + 1, shape.cells[axis]));
}

const LevelRule* FieldRules::find(const LevelRules& rules, const Field& field) {
  const auto found = rules.find({field.original(), field.centering()});
  return found != rules.end() ? &found->second : nullptr;
}

LevelLauncher FieldRules::restriction(const Field& field) const {
  if (const LevelRule* const rule = find(restrictions_, field)) return rule->launcher;
  if (field.properties().integer)
    return level_launcher<StencilRestriction>(restriction_label, OfChildren<LargestChild>{});
  if (field.staggered()) return restrict_elements;
  if (uniform_) return level_launcher<RestrictTransfer>(restriction_label, MeanRestriction{});
  return [](const Stream& stream, const TransferRange& transfers, const LevelArguments& arguments) {
    cross_levels(stream, restriction_label, transfers, RestrictByVolume{arguments});
  };
}

LevelLauncher FieldRules::prolongation(const Field& field) const {
  if (const LevelRule* const rule = find(prolongations_, field)) return rule->launcher;
  if (field.properties().integer)
    return level_launcher<StencilProlongation>(prolongation_label, Injection{});
  if (field.staggered()) return prolong_elements;
  const auto suggested = suggestions_.find(field.original());
  if (suggested != suggestions_.end()) return suggested->second.first;
  if (uniform_) return level_launcher<ProlongTransfer>(prolongation_label, MinmodProlongation{});
  return [](const Stream& stream, const TransferRange& transfers, const LevelArguments& arguments) {
    cross_levels(stream, prolongation_label, transfers,
                 ProlongTransfer<MinmodProlongation, CurvedFamily>{{}, arguments});
  };
}

bool FieldRules::prolongs_widely(const Field& field) const {
  const LevelRule* const rule = find(prolongations_, field);
  return rule && rule->wide;
}

bool FieldRules::has_element_operators(const Field& field) const {
  return field.staggered() && !field.properties().integer && !find(restrictions_, field) &&
         !find(prolongations_, field);
}

std::vector<VariableRange> FieldRules::preserving_divergence(const Pack& pack) const {
  std::vector<VariableRange> runs;
  if (pack.centering() != Centering::face) return runs;
  for (const Field& field : pack.fields()) {
    if (field.properties().integer || find(prolongations_, field)) continue;
    const int first = pack.variable(field);
    if (runs.empty() || runs.back().first + runs.back().count != first) runs.push_back({first, 0});
    runs.back().count += field.components();
  }
  return runs;
}

}  // namespace meshpack::detail
