#pragma once

#include <filesystem>
#include <optional>

#include <meshpack/analysis/reduced.hpp>

namespace meshpack {

/// What a picture shows: a slice or a projection of one component, in colour. One that has cells
/// along only one axis, such as that of a 1-D mesh, is drawn as a curve. A radius and an angle
/// make a wedge or a disc.
struct Picture {
  Variable variable;
  int component = 0;
  double time = 0;  ///< for the title
  /// The normal of the slice. By default the last inactive axis, or else x3.
  std::optional<Axis> axis{};
  /// Where the slice cuts that axis; by default in the middle. On a face it shows the cells above.
  std::optional<Real> position{};
  /// The ends of the scale; by default those of the values in the slice.
  std::optional<Real> minimum{};
  std::optional<Real> maximum{};
  bool log_scale = false;
  bool outlines = true;  ///< of the blocks in a slice
  /// Shows the integral along `axis` instead, or with a `weight` the mean: see Projection.
  bool projection = false;
  std::optional<Components> weight{};

  /// Throws an InputError if this cannot be drawn on such a mesh.
  void validate(const MeshSpec& spec) const;
};

/// Writes a PNG file, which appears under its name only when it is whole, and has the same bytes on
/// any count of ranks. Collective, and waits for the device; if it fails, all ranks throw.
void write_picture(const Stream& stream, Fields& fields, const Picture& picture,
                   const std::filesystem::path& path);

}  // namespace meshpack
