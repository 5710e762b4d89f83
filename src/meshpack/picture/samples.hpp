#pragma once

#include <vector>

#include <meshpack/analysis/plane.hpp>
#include <meshpack/file/value_watch.hpp>
#include <meshpack/picture/picture.hpp>

namespace meshpack::detail {

/// The pixels along the longer side of a plot.
inline constexpr int plot_pixels = 768;

/// `across` runs to the right, and `up` is inactive if the picture is of a line.
struct SlicePlane : CutPlane {
  SlicePlane(const Picture& picture, const MeshSpec& spec);
};

/// What one block gives to a slice. Each pair is (across, up).
struct SlicePatch {
  int id;
  int layer;     ///< of the block's cells along the normal
  Vec<2> lower;  ///< as a share of the domain's cells
  Vec<2> upper;
  /// The block's cells, or evenly spread samples of them where they are much finer than pixels.
  Vec<2, int> samples;
};

/// What a picture draws. A projection is one patch.
struct Samples {
  SlicePlane plane;
  std::vector<SlicePatch> patches{};  ///< in curve order
  std::vector<Real> values{};         ///< patch after patch, row after row
  /// Over all cells in the plane, sampled or not, that fit the scale; crossed if there are none.
  Real least = 0;
  Real greatest = 0;
  ValueWatch watch{};  ///< which has seen the whole of this rank's blocks in the plane
};

/// Collective. Only the blocks that the plane cuts leave the device, and only samples leave a rank.
Samples gather_samples(const Stream& stream, Fields& fields, const Picture& picture);

/// What a picture of a projection shows: on the first level that is finer than its pixels.
Projection projection_of(const Picture& picture, const MeshSpec& spec);
Samples samples_of(const Picture& picture, const MeshSpec& spec, const Reduced& projection);

}  // namespace meshpack::detail
