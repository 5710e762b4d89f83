#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <meshpack/field/field_store.hpp>
#include <meshpack/solver/choices.hpp>

namespace meshpack::detail {

std::shared_ptr<const LawKernels> kernels_on(const MeshSpec& spec, const Field& field,
                                             std::shared_ptr<const LawKernels> kernels,
                                             const Scheme& scheme) {
  if (!spec.uniform() && kernels->curved_form) kernels = kernels->curved_form;
  const LawTraits law = kernels->traits();
  if (!spec.uniform() && (law.has_own_method || scheme.reconstruction == Reconstruction::wenoz))
    throw InputError("on a curved or stretched mesh, the reconstruction must be dc, plm or ppm");
  check_meshes(law.curved ? Meshes::curved : Meshes::uniform, spec,
               fmt::format("the law of field '{}'", field.name()));
  return kernels;
}

void check_choices(Fields& fields, const Field& field, const SolverOptions& options,
                   const LawKernels& kernels) {
  FieldStore& store = fields.store(internal);
  store[field];  // throws if it was never added
  const LawTraits law = kernels.traits();
  const int components = field.components() - field.properties().scalars;
  if (law.components != components) {
    throw Error(fmt::format("field '{}' has {} components, but the law's State has {}",
                            field.name(), components, law.components));
  }
  if (law.faces) {
    store[*law.faces];
    if (law.faces->centering() != Centering::face || law.faces->components() != 3 ||
        field.has(Property::sparse)) {
      throw Error(
          fmt::format("for a magnetized law, '{}' must be a face field with one value on each "
                      "face, and '{}' cannot be sparse",
                      law.faces->name(), field.name()));
    }
  }
  if (field.staggered())
    throw Error(fmt::format("a law evolves a cell field, which '{}' is not", field.name()));
  for (const Field& auxiliary : options.coupling.auxiliary) {
    store[auxiliary];
    if (auxiliary.staggered() || auxiliary.has(Property::sparse) || auxiliary == field ||
        std::ranges::count(options.coupling.auxiliary, auxiliary) > 1) {
      throw Error(
          fmt::format("auxiliary field '{}' must be a cell field that is not sparse, is not "
                      "the one that the law evolves, and is named once",
                      auxiliary.name()));
    }
  }
  const int depth = kernels.ghosts_needed(options.scheme.reconstruction);
  if (depth == 0) throw Error("this is not a Reconstruction");
  if (fields.mesh().spec().ghosts < depth) {
    throw InputError(fmt::format("this reconstruction needs {} ghost layers, and the mesh has {}",
                                 depth, fields.mesh().spec().ghosts));
  }
  if (!(options.cfl > 0) || !std::isfinite(options.cfl))
    throw InputError("the CFL number must be positive");
  if (options.scheme.first_order_flux_correct && !law.judges)
    throw Error("first-order flux correction needs a law with the member `admissible`");
}

}  // namespace meshpack::detail
