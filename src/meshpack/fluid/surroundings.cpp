#include <cctype>
#include <climits>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include <meshpack/fluid/surroundings.hpp>

namespace meshpack::fluid::detail {
namespace {

constexpr double half_turn = std::numbers::pi;

bool is_about(double value, double exact) { return std::abs(value - exact) <= 1e-5 * exact; }

void require_for_self_gravity(const Deck& deck, bool holds, const std::string& need) {
  deck.require("gravity/self_gravity", holds, "needs " + need);
}

/// Two reflecting ends would have images without end, so they are only the walls of a box.
int mirror_end(const MeshSpec& domain, int axis) {
  const MeshSpec::Ends& ends = domain.boundaries[axis];
  return int{ends[1] == "reflecting"} - int{ends[0] == "reflecting"};
}

void take_length(const Deck& deck, const MeshSpec& domain, int axis, Surroundings& around) {
  require_for_self_gravity(
      deck, domain.active(axis),
      fmt::format("more than one cell along x{}, unless the mesh is Cartesian and periodic: the "
                  "potential of an endless sheet or rod does not vanish at infinity",
                  axis + 1));
  around.mirrors[axis] = around.mirror_ends[axis] = mirror_end(domain, axis);
}

void take_azimuth(const Deck& deck, const MeshSpec& domain, int axis, Surroundings& around) {
  const double wedges = 2 * half_turn / (domain.upper[axis] - domain.lower[axis]);
  around.copies *= wedges;
  around.most_order = 0;
  if (!domain.active(axis)) return;
  require_for_self_gravity(
      deck, domain.periodic(axis) && is_about(wedges, std::round(wedges)),
      fmt::format("x{} to be periodic, and to go into 2 pi a whole number of times", axis + 1));
  around.order_step = static_cast<int>(std::lround(min(wedges, 1000.0)));
  around.most_order = around.order_step * min((domain.cells[axis] - 1) / 2, 1000);
}

void take_polar_angle(const Deck& deck, const MeshSpec& domain, Surroundings& around) {
  const double lower = domain.lower[1];
  const double upper = domain.upper[1];
  if (!domain.active(1)) {
    require_for_self_gravity(deck, !domain.active(2), "more than one cell along x2, as x3 has");
    around.copies *= 2 / (std::cos(lower) - std::cos(upper));
    around.most_degree = 0;
    return;
  }
  around.most_degree =
      static_cast<int>(min(domain.cells[1] * half_turn / (upper - lower) / 2 + 0.5, 1000.0));
  const auto is_mirror = [&](int end, double angle) {
    return domain.boundaries[1][end] == "reflecting" && is_about(angle, half_turn / 2);
  };
  around.mirror_ends[1] = int{is_mirror(1, upper)} - int{is_mirror(0, lower)};
  around.mirrors[2] = -around.mirror_ends[1];
}

}  // namespace

std::string peek_at_name(const Deck& deck, const std::string& key) {
  std::string name = Deck(deck).get_or(key, "");
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

Surroundings::Surroundings(Simulation& sim) : most_degree(INT_MAX), most_order(INT_MAX) {
  const Deck& deck = sim.deck();
  MeshSpec domain = sim.domain();
  for (int end = 0; end < 6; ++end) {
    domain.boundaries[end / 2][end % 2] =
        peek_at_name(deck, fmt::format("parthenon/mesh/{}x{}_bc", "io"[end % 2], end / 2 + 1));
  }
  const bool is_cartesian = domain.coordinates == Coordinates::cartesian;
  const int azimuth = is_cartesian ? -1 : domain.coordinates == Coordinates::cylindrical ? 1 : 2;
  periodic = is_cartesian;
  for (int axis = 0; axis < 3; ++axis)
    periodic = periodic && (domain.periodic(axis) || !domain.active(axis));
  if (periodic) return;
  for (int axis = 0; axis < 3; ++axis) {
    require_for_self_gravity(
        deck, axis == azimuth || !domain.active(axis) || !domain.periodic(axis),
        fmt::format("a Cartesian mesh that is periodic along every axis, or an isolated one; this "
                    "one is periodic along x{}",
                    axis + 1));
  }

  if (is_cartesian) {
    for (int axis = 0; axis < 3; ++axis) take_length(deck, domain, axis, *this);
    return;
  }
  has_hole = domain.lower[0] > 0;
  take_azimuth(deck, domain, azimuth, *this);
  if (domain.coordinates == Coordinates::cylindrical) {
    take_length(deck, domain, 2, *this);
  } else {
    take_polar_angle(deck, domain, *this);
  }
}

}  // namespace meshpack::fluid::detail
