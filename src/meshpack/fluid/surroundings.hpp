#pragma once

#include <meshpack/driver.hpp>

namespace meshpack::fluid::detail {

/// A key's value in lower case, or nothing, for a key that the driver reads after the set-up.
std::string peek_at_name(const Deck& deck, const std::string& key);

/// What a mesh stands for in the whole of space, as far as gravity cares. Unless it is periodic, it
/// and its images are all the mass that there is.
struct Surroundings {
  /// Throws an InputError that names a key, if they have no potential that vanishes at infinity.
  explicit Surroundings(Simulation& sim);

  bool periodic = false;
  /// For x, y and z: -1 or 1 if the lower or the upper end is a plane of symmetry, and else 0.
  Index3 mirrors{};
  /// The same for the mesh's own axes.
  Index3 mirror_ends{};
  /// Whether the radius starts above zero.
  bool has_hole = false;
  /// How many times the mesh goes into its angles' whole range, mirror images aside.
  double copies = 1;
  /// The spherical harmonics that it has and resolves: l up to `most_degree`, and m up to
  /// `most_order` in steps of `order_step`.
  int most_degree = 0;
  int most_order = 0;
  int order_step = 1;
};

}  // namespace meshpack::fluid::detail
