#pragma once

#include <meshpack/elliptic/boundary_kernel.hpp>
#include <meshpack/elliptic/coarsening.hpp>
#include <meshpack/elliptic/halo.hpp>

namespace meshpack::detail::mg {

/// One level of the multigrid on a rank. Its memory outlives remeshes.
class Level {
 public:
  /// Collective.
  explicit Level(Network& network) : halo_(network) {}

  Transport* transport() { return halo_.transport(); }
  /// For `Transport::connect`. The cover and the shape must outlive the plan.
  void plan(const Stream& stream, const Cover& cover, const LevelShape& shape);
  /// Gives it constant coefficients, or room for stored ones, which are not set.
  void set_constants(Real a, Real b);
  void reserve_stored(const Stream& stream);

  const Grid& grid() const { return grid_; }
  const LevelShape& shape() const { return *shape_; }
  int size() const { return grid_.count * grid_.layout.per_patch; }
  Real* u() const { return vectors_.data(); }
  Real* f() const { return vectors_.data() + size(); }
  std::size_t bytes_reserved() const;

  /// Sets the slots of a vector, but for those of the domain's ends. Collective.
  void fill(const Stream& stream, const Real* vector,
            Halo::Carried what = Halo::Carried::solution) {
    halo_.fill(stream, grid_, vector, what);
  }
  /// Those hold zeros while a problem is solved, and boundary values only before and after.
  void reserve_ends(const Stream& stream);
  void set_ends(const Stream& stream, const BoundaryLauncher& values) const;
  void clear_ends(const Stream& stream) const;

 private:
  std::vector<Patch> describe_patches();
  void lay_out(const Stream& stream);

  const Cover* cover_ = nullptr;
  const LevelShape* shape_ = nullptr;
  Grid grid_{};
  int ends_ = 0;  // their slots come first
  int slots_ = 0;
  int stored_size_ = 0;
  Halo halo_;
  Table<Patch> patches_{"multigrid patches"};
  Table<Real> widths_{"multigrid widths"};
  Table<EndFace> end_faces_{"multigrid ends"};
  Table<Real> end_coordinates_{"multigrid end coordinates"};
  DeviceView<Real*> vectors_;
  DeviceView<Real*> slot_values_;
  DeviceView<Real*> stored_;
};

}  // namespace meshpack::detail::mg
