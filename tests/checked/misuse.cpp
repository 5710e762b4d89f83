// `misuse CASE` does one thing rightly, says so, and then does it wrongly, which a check must stop.
// CMakeLists.txt has the message of each case.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include <meshpack/adapt.hpp>
#include <meshpack/core.hpp>
#include <meshpack/particle.hpp>

namespace meshpack::test {

/// Four periodic blocks of 4 x 4 cells, whose interior starts at the index (2, 2, 0).
inline Mesh four_blocks() {
  MeshSpec spec{.cells = {8, 8, 1}, .block_cells = {4, 4, 1}, .max_level = 1};
  spec.boundaries.fill({"periodic", "periodic"});
  return {Communicator(), spec};
}

constexpr Cell first_cell{1, {2, 2, 0}};

struct Scene {
  /// Calls `body(cell)` in a kernel for one cell, and keeps the result.
  template <class Body>
  void read_at(const Cell& cell, const Body& body) {
    const DeviceView<Real> result("result");
    detail::launch(stream, "one cell", 1, KOKKOS_LAMBDA(std::int64_t) { result() = body(cell); });
    stream.wait();
  }
  /// The same for `u(cell, variable)`, which may be a read or a write.
  void index(const Pack& u, const Cell& cell, int variable = 0) {
    read_at(cell, KOKKOS_LAMBDA(Cell c) { return u(c, variable); });
  }
  void index(const NeighborhoodPack& u, const Cell& cell, int component = 0) {
    read_at(cell, KOKKOS_LAMBDA(Cell c) { return u(c, component); });
  }

  Pack pack() { return fields.pack(stream, heat); }
  Pack filled() {
    ghosts.fill(stream, pack());
    return pack();
  }
  NeighborhoodPack filled(Reach reach) {
    const NeighborhoodPack u = fields.neighborhood(stream, heat, reach);
    ghosts.fill(stream, u);
    return u;
  }
  void refine_first_block() {
    std::vector<Tag> tags(fields.mesh().blocks(), Tag::keep);
    tags[0] = Tag::refine;
    Remesher(ghosts).remesh(stream, {.tags = tags});
  }
  /// Ends the program with status 0, so that only a check that has come by now counts.
  void must_have_stopped(bool wrong) const {
    stream.wait();
    if (wrong) std::_Exit(0);
  }

  Mesh mesh = four_blocks();
  Stream stream;
  Fields fields{mesh};
  GhostExchange ghosts{fields};
  Field heat = fields.add(stream, "heat");
};

void pack_index(Scene& s, bool wrong) { s.index(s.filled(), {1, {7 + wrong, 2, 0}}); }

void pack_inactive_axis(Scene& s, bool wrong) { s.index(s.pack(), {1, {2, 2, -wrong}}); }

void pack_block(Scene& s, bool wrong) {
  s.index(s.pack().partition(0, 1), {3 + wrong, first_cell.index});
}

void pack_variable(Scene& s, bool wrong) {
  const Field wind = s.fields.add(s.stream, "wind", {.components = 2});
  const Pack u = s.fields.pack(s.stream, {s.heat, wind});
  s.read_at(first_cell, KOKKOS_LAMBDA(Cell c) { return u.load<2>(c, 1 + wrong)[0]; });
}

void pack_view(Scene& s, bool wrong) {
  const Pack u = s.filled();
  s.read_at(first_cell, KOKKOS_LAMBDA(Cell c) { return u(c.block, 0)(0, 7 + wrong, 3); });
}

void pack_geometry(Scene& s, bool wrong) {
  const Pack u = s.pack();
  s.read_at({-wrong, {}}, KOKKOS_LAMBDA(Cell c) { return u.position(c)[0]; });
}

void sparse_storage(Scene& s, bool wrong) {
  const Field dye = s.fields.add(s.stream, "dye", {.sparse = Sparsity{}});
  s.fields.set_allocation(s.stream, dye, {true, !wrong, false, false});
  s.index(s.fields.pack(s.stream, dye), first_cell);
}

void neighborhood_index(Scene& s, bool wrong) {
  s.index(s.filled(Reach::faces), {1, {-wrong, 2, 0}});
}

void neighborhood_component(Scene& s, bool wrong) {
  s.index(s.filled(Reach::faces), first_cell, wrong);
}

void neighborhood_diagonal(Scene& s, bool wrong) {
  s.index(s.filled(wrong ? Reach::faces : Reach::all), first_cell - x1 - x2);
}

// Block 4 has finer blocks below it along x1, and so reads its own ghosts there.
void neighborhood_unfilled(Scene& s, bool wrong) {
  s.refine_first_block();
  s.index(wrong ? s.fields.neighborhood(s.stream, s.heat) : s.filled(Reach::faces), {4, {1, 2, 0}});
}

void unfilled_load(Scene& s, bool wrong) {
  const Pack u = wrong ? s.pack() : s.filled();
  s.read_at(first_cell - x2, KOKKOS_LAMBDA(Cell c) { return u.load<1>(c)[0]; });
  s.must_have_stopped(wrong);
}

void unfilled_until_fill(Scene& s, bool wrong) {
  s.index(wrong ? s.pack() : s.filled(), first_cell - x1);
  s.filled();
  s.must_have_stopped(wrong);
}

void unfilled_until_remesh(Scene& s, bool wrong) {
  const Field work = s.fields.add(s.stream, s.heat.scratch("work"));  // a remesh does not fill it
  s.index(s.fields.pack(s.stream, work), first_cell - wrong * x1);
  s.refine_first_block();
  s.must_have_stopped(wrong);
}

void unfilled_until_removal(Scene& s, bool wrong) {
  s.index(s.pack(), first_cell - wrong * x1);
  s.fields.remove(s.heat);
  s.must_have_stopped(wrong);
}

// A ghost that a kernel has written counts as filled, and one that it has only read does not.
void unfilled_until_the_end(Scene& s, bool wrong) {
  const Pack u = s.pack();
  s.read_at(first_cell - x1, KOKKOS_LAMBDA(Cell c) { return u(c) = 0; });
  s.index(u, first_cell - (1 + wrong) * x1);
}

// The field that was read is to blame, and not the one that its value went to.
void unfilled_copied(Scene& s, bool wrong) {
  const Pack copy = s.fields.pack(s.stream, s.fields.add(s.stream, "copy"));
  const Pack u = wrong ? s.pack() : s.filled();
  s.read_at(first_cell - x1, KOKKOS_LAMBDA(Cell c) { return copy(c) = u(c); });
  s.ghosts.fill(s.stream, copy);
}

void unfilled_by_neighborhood(Scene& s, bool wrong) {
  s.index(wrong ? s.filled(Reach::all).pack() : s.filled(), first_cell - x1);
}

void unfilled_after_remesh(Scene& s, bool wrong) {
  s.filled();
  s.refine_first_block();
  s.index(wrong ? s.pack() : s.filled(), {6, {1, 2, 0}});
}

void unfilled_after_allocation(Scene& s, bool wrong) {
  const Field dye = s.fields.add(s.stream, "dye", {.sparse = Sparsity{}});
  s.fields.set_allocation(s.stream, dye, {true, false, false, false});
  s.ghosts.fill(s.stream, s.fields.pack(s.stream, dye));
  s.fields.set_allocation(s.stream, dye, {true, true, false, false});
  s.index(s.fields.pack(s.stream, dye), {wrong, {1, 2, 0}});
}

// Past a block's last cell along x1 lies a face of its own along x1, and a ghost along x2.
void unfilled_face(Scene& s, bool wrong) {
  const Field flow = s.fields.add(s.stream, "flow", {.centering = Centering::face});
  s.index(s.fields.pack(s.stream, flow), {1, {6, 2, 0}}, wrong);
}

void correct_fluxes(Scene& s, bool shares, bool fills) {
  s.refine_first_block();
  const Pack out = s.filled();
  if (shares) s.ghosts.share_fluxes(s.stream, out, KOKKOS_LAMBDA(Cell, Axis) { return Real(1); });
  if (fills) s.filled();
  s.read_at({4, {2, 2, 0}}, KOKKOS_LAMBDA(Cell c) { return corrected_flux(out, c, 0, Real(2)); });
}

void fluxes_not_shared(Scene& s, bool wrong) { correct_fluxes(s, !wrong, false); }

void fluxes_overwritten(Scene& s, bool wrong) { correct_fluxes(s, true, wrong); }

void interpolate(Scene& s, const Pack& u, int block) {
  const Interpolator<1> heat(u);
  s.read_at({block, {}}, KOKKOS_LAMBDA(Cell c) { return heat(c.block, {0.51, 0.25, 0.5})[0]; });
}

void interpolator_block(Scene& s, bool wrong) { interpolate(s, s.filled(), 3 + wrong); }

void block_pack_component(Scene& s, bool wrong) {
  const BlockField field = s.fields.add(s.stream, BlockField("timer", BlockMerge::max, 2));
  const BlockPack timer = s.fields.pack(s.stream, field);
  s.read_at(first_cell, KOKKOS_LAMBDA(Cell c) { return timer(c, 1 + wrong); });
}

void interpolator_unfilled(Scene& s, bool wrong) {
  interpolate(s, wrong ? s.pack() : s.filled(), 1);
}

/// Five particles, which have a mass and a label.
struct Dust {
  void scatter(const Stream& stream) {
    set.add(stream, 5, KOKKOS_LAMBDA(Particle p, std::int64_t) { p.move_to({0.5, 0.5, 0.5}); });
  }

  Scene& scene;
  Species species{"dust"};
  Attribute<Real> mass = species.add_real("mass");
  Attribute<std::int64_t> label = species.add_integer("label");
  ParticleSet set{scene.fields, species};
};

void read_particle(Scene& s, int number, int mass_component, int label_component,
                   const Cell& cell) {
  Dust dust{s};
  dust.scatter(s.stream);
  const ParticlePack pack = dust.set.pack(s.stream);
  const auto mass = dust.mass;
  const auto label = dust.label;
  s.read_at(
      cell, KOKKOS_LAMBDA(Cell c) {
        const Particle p = pack[number];
        return p(mass, mass_component) + p(label, label_component) + pack.in_cell(c).size();
      });
}

void particle_number(Scene& s, bool wrong) { read_particle(s, 4 + wrong, 0, 0, first_cell); }
void particle_real(Scene& s, bool wrong) { read_particle(s, 0, wrong, 0, first_cell); }
void particle_integer(Scene& s, bool wrong) { read_particle(s, 0, 0, wrong, first_cell); }
void particle_block(Scene& s, bool wrong) { read_particle(s, 0, 0, 0, {3 + wrong, {2, 2, 0}}); }
void particle_cell(Scene& s, bool wrong) { read_particle(s, 0, 0, 0, first_cell - wrong * x1); }

// No call breaks a tree, so this one starts out broken. tests/mesh has the other invariants.
void tree_after_remesh(Scene& s, bool wrong) {
  const detail::BlockTree& tree = s.mesh.tree(detail::internal);
  std::vector<BlockKey> keys(tree.keys().begin(), tree.keys().end());
  for (int splits = 0; wrong && splits < 2; ++splits) {
    const BlockKey last = keys.back();
    keys.pop_back();
    for (int n = 0; n < 4; ++n) keys.push_back(last.child({n % 2, n / 2, 0}));
  }
  Scene{Mesh(s.mesh, {tree, keys}, {static_cast<int>(keys.size()), 1})}.refine_first_block();
}

}  // namespace meshpack::test

int main(int argc, char** argv) try {
  using namespace meshpack::test;
#define CASE(name) {#name, name}
  const std::map<std::string, void (*)(Scene&, bool)> cases{CASE(pack_index),
                                                            CASE(pack_inactive_axis),
                                                            CASE(pack_block),
                                                            CASE(pack_variable),
                                                            CASE(pack_view),
                                                            CASE(pack_geometry),
                                                            CASE(sparse_storage),
                                                            CASE(neighborhood_index),
                                                            CASE(neighborhood_component),
                                                            CASE(neighborhood_diagonal),
                                                            CASE(neighborhood_unfilled),
                                                            CASE(unfilled_load),
                                                            CASE(unfilled_until_fill),
                                                            CASE(unfilled_until_remesh),
                                                            CASE(unfilled_until_removal),
                                                            CASE(unfilled_until_the_end),
                                                            CASE(unfilled_copied),
                                                            CASE(unfilled_by_neighborhood),
                                                            CASE(unfilled_after_remesh),
                                                            CASE(unfilled_after_allocation),
                                                            CASE(unfilled_face),
                                                            CASE(fluxes_not_shared),
                                                            CASE(fluxes_overwritten),
                                                            CASE(interpolator_block),
                                                            CASE(block_pack_component),
                                                            CASE(interpolator_unfilled),
                                                            CASE(particle_number),
                                                            CASE(particle_real),
                                                            CASE(particle_integer),
                                                            CASE(particle_block),
                                                            CASE(particle_cell),
                                                            CASE(tree_after_remesh)};
  const meshpack::Session kokkos(argc, argv);
  for (const bool wrong : {false, true}) {
    if (wrong) std::fputs("the right use has passed\n", stderr);
    Scene scene;
    cases.at(argc > 1 ? argv[1] : "")(scene, wrong);
  }
} catch (const meshpack::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
