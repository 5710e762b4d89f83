#include <cmath>

#include <fmt/core.h>

#include <meshpack/file/whole_file.hpp>
#include <meshpack/picture/logged_writer.hpp>
#include <meshpack/picture/plot.hpp>

namespace meshpack {
namespace {

void check_plane(const Picture& picture, const MeshSpec& spec) {
  if (picture.axis && (*picture.axis < x1 || *picture.axis > x3))
    throw InputError("the axis of a picture must be x1, x2 or x3");
  const detail::SlicePlane plane(picture, spec);
  const int normal = plane.normal;
  if (spec.active(normal) && !spec.active(plane.across)) {
    throw InputError(fmt::format(
        "a slice normal to x{} holds a single cell, as the mesh has no other axis", normal + 1));
  }
  if (!(plane.position >= spec.lower[normal] && plane.position <= spec.upper[normal])) {
    throw InputError(fmt::format("a slice at x{} = {} misses the mesh, which spans {} to {}",
                                 normal + 1, plane.position, spec.lower[normal],
                                 spec.upper[normal]));
  }
}

void check_range(const Picture& picture) {
  for (const std::optional<Real>& end : {picture.minimum, picture.maximum}) {
    if (end && !detail::fits_scale(*end, picture.log_scale)) {
      throw InputError(fmt::format("a {} scale cannot end at {}",
                                   picture.log_scale ? "logarithmic" : "linear", *end));
    }
  }
  if (picture.minimum && picture.maximum && *picture.minimum >= *picture.maximum) {
    throw InputError(fmt::format("the minimum of a picture, {}, must be below its maximum, {}",
                                 *picture.minimum, *picture.maximum));
  }
}

}  // namespace

void Picture::validate(const MeshSpec& spec) const {
  const Field& field = variable.declaration();
  if (component < 0 || component >= field.components()) {
    throw InputError(fmt::format("'{}' has components 0 to {}, and not {}", field.name(),
                                 field.components() - 1, component));
  }
  if (field.staggered())
    throw InputError(
        fmt::format("a picture needs values in cells, and '{}' has none", field.name()));
  check_plane(*this, spec);
  check_range(*this);
}

void detail::write_logged(const Stream& stream, Fields& fields, const Picture& picture,
                          const std::filesystem::path& path, WarningLog& log) {
  const Mesh& mesh = fields.mesh();
  const Communicator& ranks = mesh.communicator();
  ranks.agree([&] { picture.validate(mesh.spec()); });
  const Slice slice = gather_slice(stream, fields, picture);
  slice.watch.report(ranks, path.filename().string(), log);
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    WholeFile file(path);
    write_text(file.temporary(), encode_png(plot(picture, mesh.spec(), slice)));
    file.commit();
  });
}

void write_picture(const Stream& stream, Fields& fields, const Picture& picture,
                   const std::filesystem::path& path) {
  detail::WarningLog log(fields.mesh().communicator());
  detail::write_logged(stream, fields, picture, path, log);
}

}  // namespace meshpack
