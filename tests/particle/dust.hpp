#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include <meshpack/adapt.hpp>
#include <meshpack/particle.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {

/// All that is known of one particle.
struct Grain {
  std::int64_t id;
  Vec<3> x;
  Vec<3> velocity;
  Real mass;
  std::int64_t label;
  int block_id;
  Index3 index;

  friend bool operator==(const Grain&, const Grain&) = default;
};

/// A multiple of 1/1024 from 0 up to 1, so that sums are exact and some land on faces.
MESHPACK_INLINE Real noise(std::uint64_t id, int salt) {
  std::uint64_t bits = (id + 1) * 0x9E3779B97F4A7C15 + salt * 0x632BE59BD9B4E019U;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93;
  return static_cast<Real>(bits >> 54) / 1024;
}

MESHPACK_INLINE Vec<3> noise3(std::uint64_t id, int salt) {
  return {noise(id, 3 * salt), noise(id, 3 * salt + 1), noise(id, 3 * salt + 2)};
}

struct DustAttributes {
  Attribute<Real> mass;
  Attribute<std::int64_t> label;
  Attribute<Real> velocity;
};

struct ScatterDust {
  DustAttributes a;
  Vec<3> lower;
  Vec<3> upper;

  KOKKOS_FUNCTION void operator()(Particle p, std::int64_t n) const {
    p.move_to(lower + detail::times(upper - lower, noise3(p.id(), -1)));
    p.store(a.velocity, noise3(p.id(), -2));
    p(a.mass) = 0.1 + noise(p.id(), -9);
    p(a.label) = -n;
  }
};

struct ReadGrains {
  ParticlePack pack;
  DustAttributes a;
  int first_id;
  PinnedView<Grain*> grains;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const Particle p = pack[static_cast<int>(n)];
    grains(n) = {p.id(),     p.position(),         p.load<3>(a.velocity), p(a.mass),
                 p(a.label), first_id + p.block(), p.cell().index};
  }
};

/// A set with each kind of attribute, on a mesh that can change.
struct Dust {
  Dust(const Communicator& ranks, const MeshSpec& spec) : fields(Mesh(ranks, spec)) {}

  /// Adds particles at random in a box.
  void scatter(std::int64_t count, const Vec<3>& lower, const Vec<3>& upper) {
    set.add(stream, count, ScatterDust{attributes, lower, upper});
  }
  void scatter(std::int64_t count) {
    scatter(count, fields.mesh().spec().lower, fields.mesh().spec().upper);
  }

  /// Refines and coarsens at random, and counts the particles as cost.
  void remesh(int salt) {
    const Mesh mesh = fields.mesh();
    std::vector<Tag> tags;
    std::vector<double> costs;
    for (const int count : set.counts(stream)) {
      tags.push_back(noise(mesh.first_id() + tags.size(), salt) < 0.2 ? Tag::refine : Tag::coarsen);
      costs.push_back(1 + count);
    }
    remesher.remesh(stream, {.tags = tags, .costs = costs});
  }

  /// The particles of all ranks, in the order of their packs.
  std::vector<Grain> grains() {
    const ParticlePack pack = set.pack(stream);
    const PinnedView<Grain*> own("grains", pack.size());
    detail::launch(stream, "read grains", pack.size(),
                   ReadGrains{pack, attributes, fields.mesh().first_id(), own});
    stream.wait();
    return fields.mesh().communicator().all_gather<Grain>({own.data(), own.size()});
  }

  Stream stream = Stream::create();
  Fields fields;
  GhostExchange ghosts{fields};
  Remesher remesher{ghosts, {.derefine_count = 0}};
  Species species{"dust"};
  DustAttributes attributes{species.add_real("mass"), species.add_integer("label"),
                            species.add_vector("velocity")};
  ParticleSet set{fields, species};
};

inline MeshSpec random_dust_spec(int seed) {
  std::mt19937 random(seed);
  return random_spec(random, {"periodic", "reflecting", "reflecting", "outflow"}, seed % 3);
}

}  // namespace meshpack::test
