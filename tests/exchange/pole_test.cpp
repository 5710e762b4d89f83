#include <gmock/gmock.h>

#include <meshpack/mesh/poles.hpp>

#include "support/curved.hpp"
#include "support/staggered.hpp"

namespace meshpack::test {
namespace {

/// A vector that is linear in x, y and z, and then numbers that are. It holds beyond a pole too.
KOKKOS_FUNCTION Real smooth_at(Coordinates coordinates, const Vec<3>& place, int component) {
  const Vec<3> x = to_cartesian(coordinates, place);
  if (component >= 3) return component + dot(x, {1, -0.5, 0.25});
  return to_local(coordinates, place, {3 + x[1], 2 - x[2], 1 + x[0]})[component];
}

struct SmoothBeyond {
  KOKKOS_FUNCTION void operator()(const Pack& u, const GhostCell& ghost) const {
    for (int n = ghost.component; n < u.variables(); n += detail::placements(u.centering())) {
      u(ghost.cell, n) =
          smooth_at(u.geometry(ghost.cell).coordinates, u.position(ghost.cell, n), n);
    }
  }
};

/// A field of such values on a random mesh.
class AroundAPole {
 public:
  AroundAPole(std::mt19937& random, int max_level, Centering centering, bool by_parity = false)
      : fields(Mesh(Communicator::world(), random_polar_spec(random, max_level))) {
    FieldProperties properties{.components = 6 / detail::placements(centering),
                               .centering = centering};
    if (by_parity) {
      properties.parity = {{-1, 1, 1}, {1, -1, 1}, {1, 1, -1}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}};
    } else {
      properties.vectors = {0};
    }
    field = fields.add(stream, "u", properties);
    ghosts.add_boundary("far", field, SmoothBeyond{});
    reset();
  }

  void reset() {
    visit_elements(fields, field, [&](const Element& element, Real& value) {
      value = element.own ? exact(element) : std::nan("");
    });
  }

  Real exact(const Element& element, const Index3& offset = {}) const {
    const BlockGeometry block = mesh.geometry(mesh.first_id() + element.block);
    const Index3 index = element.index + offset;
    Vec<3> x = block.center(index);
    for (int axis = 0; axis < 3; ++axis) {
      if (element.between[axis] != 0) x[axis] = block.face(axis, index[axis]);
    }
    return smooth_at(block.coordinates, x, element.component);
  }

  /// How far an element lies beyond a pole, in half cells; negative if it is not at one.
  int beyond_pole(const Element& element) const {
    const BlockKey& key = mesh.key(mesh.first_id() + element.block);
    const int place = 2 * (element.index[axes.normal] - shape.ghosts[axes.normal]) + 1 -
                      element.between[axes.normal];
    return max(
        detail::touches_pole(mesh.spec(), key, false) ? -place : -1,
        detail::touches_pole(mesh.spec(), key, true) ? place - 2 * shape.cells[axes.normal] : -1);
  }

  /// Whether it lies strictly between its block's faces across an axis.
  bool is_within(const Element& element, int axis) const {
    const int index = element.index[axis] - shape.ghosts[axis];
    return index >= element.between[axis] && index < shape.cells[axis];
  }

  const Stream stream{};
  Fields fields;
  GhostExchange ghosts{fields};
  const Mesh mesh = fields.mesh();
  const BlockShape shape = mesh.block_shape();
  const detail::PoleAxes axes{mesh.spec()};
  Field field{"none"};
};

TEST(Poles, GhostsGetTheValuesAcrossTheAxis) {
  std::mt19937 random(31);
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    AroundAPole around(random, trial % 3, static_cast<Centering>(trial % 4), trial >= 12);
    around.ghosts.fill(around.stream, around.fields.pack(around.stream, around.field));
    visit_elements(around.fields, around.field, [&](const Element& element, Real value) {
      ASSERT_TRUE(std::isfinite(value));
      if (around.beyond_pole(element) <= 0) return;
      const bool is_copy = trial % 3 == 0 || around.is_within(element, around.axes.along);
      ASSERT_NEAR(value, around.exact(element), is_copy ? 1e-13 : 1);
    });
  }
}

TEST(Poles, NeighborhoodsAndSetsGetTheGhostsOfAWholeFill) {
  std::mt19937 random(32);
  for (int trial = 0; trial < 18; ++trial) {
    SCOPED_TRACE(trial);
    const bool of_set = trial % 2 == 0;
    AroundAPole around(random, trial % 3, static_cast<Centering>(of_set ? trial / 2 % 4 : 0));
    const Pack whole = around.fields.pack(around.stream, around.field);
    around.ghosts.fill(around.stream, whole);
    HostField expected(around.fields, around.field);
    visit_elements(around.fields, around.field, [](const Element& element, Real& value) {
      if (!element.own) value = std::nan("");
    });

    const Reach reach = trial % 4 == 1 ? Reach::faces : Reach::all;
    const BlockSet set(around.mesh, [&](int block) {
      return !of_set || (around.mesh.first_id() + block) % 7 == 0;
    });
    around.ghosts.fill(around.stream,
                       of_set ? GhostTarget(whole.on(around.stream, set))
                              : around.fields.neighborhood(around.stream, around.field, reach));
    visit_elements(around.fields, around.field, [&](const Element& element, Real value) {
      const bool is_corner = !around.is_within(element, around.axes.along) ||
                             !around.is_within(element, around.axes.azimuth);
      if (!set.contains(element.block) || around.beyond_pole(element) <= 0 ||
          (reach == Reach::faces && is_corner))
        return;
      ASSERT_EQ(value, expected(element.block, element.index, element.component));
    });
  }
}

TEST(Poles, FacesAndEdgesInTheAxisGetMeans) {
  std::mt19937 random(33);
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const bool of_faces = trial % 2 == 0;
    AroundAPole around(random, trial % 3, of_faces ? Centering::face : Centering::edge, trial >= 6);
    const auto normal = static_cast<Axis>(around.axes.normal);
    const auto is_in_axis = [&](const Element& element) {
      return element.own && around.beyond_pole(element) == 0 &&
             element.component % 3 == (of_faces ? around.axes.normal : around.axes.along);
    };
    visit_elements(around.fields, around.field, [&](const Element& element, Real& value) {
      if (is_in_axis(element))
        value += element.index[around.axes.azimuth] - around.shape.ghosts[around.axes.azimuth];
    });
    const Pack pack = around.fields.pack(around.stream, around.field);
    around.ghosts.synchronize(around.stream, pack);
    visit_elements(around.fields, around.field, [&](const Element& element, Real value) {
      if (!is_in_axis(element)) return;
      const Real expected =
          of_faces ? (around.exact(element, 1 * normal) + around.exact(element, -1 * normal)) / 2
                   : around.exact(element) + (around.shape.cells[around.axes.azimuth] - 1) / 2.0;
      ASSERT_NEAR(value, expected, 1e-13);
    });
    const std::vector<Real> once = all_elements(around.fields, around.field);
    around.ghosts.synchronize(around.stream, pack);
    EXPECT_EQ(all_elements(around.fields, around.field), once);
  }
}

}  // namespace
}  // namespace meshpack::test
