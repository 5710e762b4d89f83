#include <map>
#include <tuple>

#include <meshpack/mesh/poles.hpp>

namespace meshpack::detail {

bool is_pole(const MeshSpec& spec, int axis, bool upper) {
  const int azimuth = azimuth_of(spec.coordinates);
  return azimuth > 0 && axis + 1 == azimuth && spec.active(axis) && spec.active(azimuth) &&
         spec.boundaries[axis][upper] == "polar";
}

bool has_poles(const MeshSpec& spec) {
  const int normal = PoleAxes(spec).normal;
  return is_pole(spec, normal, false) || is_pole(spec, normal, true);
}

bool touches_pole(const MeshSpec& spec, const BlockKey& key, bool upper) {
  const int normal = PoleAxes(spec).normal;
  if (!is_pole(spec, normal, upper)) return false;
  const std::int64_t count = std::int64_t{spec.root_blocks()[normal]} << key.level;
  return key.position[normal] == (upper ? count - 1 : 0);
}

bool touches_pole(const MeshSpec& spec, const BlockKey& key) {
  return touches_pole(spec, key, false) || touches_pole(spec, key, true);
}

std::vector<int> ids_round_axis(const MeshSpec& spec, const BlockTree& tree, BlockKey key) {
  const int azimuth = azimuth_of(spec.coordinates);
  std::vector<int> ids(std::int64_t{spec.root_blocks()[azimuth]} << key.level);
  for (std::int64_t n = 0; n < std::ssize(ids); ++n) {
    key.position[azimuth] = n;
    ids[n] = tree.find(key).id;
  }
  return ids;
}

std::vector<Ring> rings_of(const Mesh& mesh) {
  const MeshSpec& spec = mesh.spec();
  if (!has_poles(spec)) return {};
  std::map<std::tuple<bool, int, std::int64_t>, BlockKey> members;  // one of each ring
  for (const BlockKey& key : mesh.topology(internal).own_keys()) {
    for (const bool upper : {false, true}) {
      if (touches_pole(spec, key, upper))
        members[{upper, key.level, key.position[PoleAxes(spec).along]}] = key;
    }
  }
  std::vector<Ring> rings;
  rings.reserve(members.size());
  for (const auto& [place, key] : members)
    rings.push_back({std::get<bool>(place), ids_round_axis(spec, mesh.tree(internal), key)});
  return rings;
}

}  // namespace meshpack::detail
