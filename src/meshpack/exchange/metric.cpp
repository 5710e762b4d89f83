#include <meshpack/exchange/metric.hpp>

namespace meshpack::detail {

void check_meshes(Meshes meshes, const MeshSpec& spec, const std::string& what) {
  if (meshes == Meshes::any || (meshes == Meshes::uniform) == spec.uniform()) return;
  throw InputError(what + " is not compiled for " +
                   (spec.uniform() ? "a uniform Cartesian" : "a curved or stretched") +
                   " mesh; give it Meshes::any");
}

}  // namespace meshpack::detail
