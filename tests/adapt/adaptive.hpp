#pragma once

#include <meshpack/adapt.hpp>

namespace meshpack::test {

struct Adaptive {
  Adaptive(const Communicator& ranks, const MeshSpec& spec, int derefine_count = 0)
      : fields(Mesh(ranks, spec)), remesher(ghosts, {.derefine_count = derefine_count}) {}

  /// `wish(id)` must be the same on every rank.
  template <class Wish>
  bool remesh(const Wish& wish) {
    std::vector<Tag> tags;
    for (int id = fields.mesh().first_id(); fields.mesh().owns(id); ++id) tags.push_back(wish(id));
    return remesher.remesh(stream, {.tags = tags});
  }

  /// Refines a block or two, and coarsens what it can in every third round.
  bool stir(int round) {
    const int blocks = fields.mesh().total_blocks();
    return remesh([&](int id) {
      return id == (7 + 13 * round) % blocks && blocks < 120 ? Tag::refine
             : round % 3 == 2                                ? Tag::coarsen
                                                             : Tag::keep;
    });
  }

  Stream stream;
  Fields fields;
  GhostExchange ghosts{fields};
  Remesher remesher;
};

}  // namespace meshpack::test
