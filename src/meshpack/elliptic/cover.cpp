#include <numbers>

#include <meshpack/elliptic/cover.hpp>

namespace meshpack::detail::mg {

DomainEnds domain_ends(const MeshSpec& spec, const EllipticEnds& given) {
  DomainEnds ends{};
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const bool on_axis =
        scales(spec.coordinates, axis, axis + 1) &&
        (face % 2 == 0 ? spec.lower[axis] == 0
                       : axis == 1 && spec.upper[axis] >= std::numbers::pi_v<Real>);
    ends[face] = !spec.active(axis) || on_axis                     ? Beyond::nothing
                 : spec.periodic(axis)                             ? Beyond::same_level
                 : given[axis][face % 2] == EllipticEnd::dirichlet ? Beyond::dirichlet
                                                                   : Beyond::neumann;
  }
  return ends;
}

Cover::Cover(const Mesh& mesh, const DomainEnds& ends, int cut)
    : mesh_(mesh),
      cut_(cut),
      roots_(cut == whole ? Index3{1, 1, 1} : mesh.spec().root_blocks()),
      numbers_(mesh.blocks(), -1) {
  for (int block = 0; block < mesh.blocks(); ++block) {
    Place place{.id = mesh.first_id() + block};
    bool is_first = cut != whole || place.id == 0;
    for (place.key = mesh.key(place.id); place.key.level > max(cut, 0);) {
      is_first = is_first && place.key == place.key.parent().child({});
      place.key = place.key.parent();
    }
    if (!is_first) continue;
    for (int face = 0; face < 6; ++face) place.sides[face] = side_of(place, face, ends[face]);
    numbers_[block] = static_cast<int>(places_.size());
    places_.push_back(place);
  }
}

std::int64_t Cover::across(int axis, int level) const {
  return mesh_.spec().active(axis) ? std::int64_t{roots_[axis]} << level : 1;
}

Cover::Side Cover::side_of(const Place& place, int face, Beyond end) const {
  const int axis = face / 2;
  const BlockKey& key = place.key;
  const bool at_end = key.position[axis] == (face % 2 == 0 ? 0 : across(axis, key.level) - 1);
  if (cut_ == whole || (at_end && end != Beyond::same_level)) return {end, {}};

  Side side{};
  int count = 0;
  const auto add = [&](int id, int level) {
    side.beyond = level < key.level   ? Beyond::coarser
                  : level > key.level ? Beyond::finer
                                      : Beyond::same_level;
    side.ids[count++] = id;
  };
  const Index3 direction = (face % 2 == 0 ? -1 : 1) * static_cast<Axis>(axis);
  if (key.level < cut_ || cut_ == mesh_.finest_level()) {  // the cut has changed nothing nearby
    mesh_.topology(internal).around(place.id).for_each(
        direction, [&](int id, const BlockKey& its) { add(id, its.level); });
  } else {
    const BlockTree::Node node = *mesh_.tree(internal).beside(key, direction);
    add(node.id, node.level);
  }
  return side;
}

}  // namespace meshpack::detail::mg
