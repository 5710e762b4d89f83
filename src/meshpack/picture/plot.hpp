#pragma once

#include <meshpack/picture/samples.hpp>
#include <meshpack/picture/scale.hpp>

namespace meshpack::detail {

/// A slice with its title, axes and scale: as a map in colour, or as a curve if it is a line.
Image plot(const Picture& picture, const MeshSpec& spec, const Samples& slice);

}  // namespace meshpack::detail
