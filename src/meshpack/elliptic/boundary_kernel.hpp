#pragma once

#include <functional>

#include <meshpack/core/box.hpp>
#include <meshpack/exec/launch.hpp>

namespace meshpack::detail::mg {

/// A patch's face on an end of the domain.
struct EndFace {
  Axis axis;
  int outward;
  Index3 points;  ///< one along the normal
  Index3 first;   ///< where their coordinates start, for each axis
};

/// The end faces of a level, and room for `stride` values on each.
struct EndPoints {
  const EndFace* faces;
  int count;
  const Real* coordinates;
  int stride;
  Real* values;
};

using BoundaryLauncher = std::function<void(const Stream&, const EndPoints&)>;

template <class Value>
struct EvaluateEnds {
  Value value;
  EndPoints ends;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const EndFace face = ends.faces[static_cast<int>(n) / ends.stride];
    const Box points{face.first, face.first + face.points};
    const int point = static_cast<int>(n) % ends.stride;
    if (point >= points.size()) return;
    const Index3 at = points[point];
    const Real* const x = ends.coordinates;
    ends.values[n] = value(Vec<3>{x[at[0]], x[at[1]], x[at[2]]}, face.axis, face.outward);
  }
};

template <class Value>
BoundaryLauncher boundary_launcher(const Value& value) {
  return [value](const Stream& stream, const EndPoints& ends) {
    launch(stream, "meshpack: elliptic boundary values", std::int64_t{ends.count} * ends.stride,
           EvaluateEnds<Value>{value, ends});
  };
}

}  // namespace meshpack::detail::mg
