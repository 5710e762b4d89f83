#pragma once

#include <vector>

#include <meshpack/file/value_watch.hpp>
#include <meshpack/picture/picture.hpp>

namespace meshpack::detail {

/// The pixels along the longer side of a plot.
inline constexpr int plot_pixels = 768;

/// Where a picture cuts the mesh, with the defaults filled in.
struct SlicePlane {
  SlicePlane(const Picture& picture, const MeshSpec& spec);

  int normal;
  Real position;
  int across;  ///< the axis that runs to the right
  int up;      ///< inactive if the slice is a line
};

/// What one block gives to a slice. Each pair is (across, up).
struct SlicePatch {
  int id;
  int layer;     ///< of the block's cells along the normal
  Vec<2> lower;  ///< as a fraction of the domain
  Vec<2> upper;
  /// The block's cells, or evenly spread samples of them where they are much finer than pixels.
  Vec<2, int> samples;
};

struct Slice {
  SlicePlane plane;
  std::vector<SlicePatch> patches{};  ///< in curve order
  std::vector<Real> values{};         ///< patch after patch, row after row
  /// Over all cells in the plane, sampled or not, that fit the scale; crossed if there are none.
  Real least = 0;
  Real greatest = 0;
  ValueWatch watch{};  ///< which has seen the whole of this rank's blocks in the plane
};

/// Collective. Only the blocks that the plane cuts leave the device, and only samples leave a rank.
Slice gather_slice(const Stream& stream, Fields& fields, const Picture& picture);

}  // namespace meshpack::detail
