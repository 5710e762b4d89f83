#include <cmath>

#include <fmt/core.h>

#include <meshpack/analysis/cell_rows.hpp>
#include <meshpack/analysis/reduced_file.hpp>
#include <meshpack/file/whole_file.hpp>
#include <meshpack/picture/logged_writer.hpp>
#include <meshpack/picture/plot.hpp>

namespace meshpack {
namespace {

void check_plane(const Picture& picture, const MeshSpec& spec) {
  const detail::SlicePlane plane(picture, spec);
  if (spec.active(plane.normal) && !spec.active(plane.across)) {
    throw InputError(
        fmt::format("a picture normal to x{} holds a single cell, as the mesh has no other axis",
                    plane.normal + 1));
  }
  if (picture.weight && !picture.projection) throw InputError("only a projection takes a weight");
  if (picture.position && picture.projection) throw InputError("a projection takes no position");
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

detail::Samples watched_samples(const Stream& stream, Fields& fields, const Picture& picture,
                                const std::string& file_name, detail::WarningLog& log) {
  const Mesh& mesh = fields.mesh();
  if (picture.projection) {
    const Reduced image = analyze(stream, fields, detail::projection_of(picture, mesh.spec()));
    detail::warn_of_results_not_finite(image, file_name, log);
    detail::Samples samples{.plane = {picture, mesh.spec()}};
    mesh.communicator().agree([&] { samples = detail::samples_of(picture, mesh.spec(), image); });
    return samples;
  }
  detail::Samples slice = detail::gather_samples(stream, fields, picture);
  slice.watch.report(mesh.communicator(), file_name, log);
  return slice;
}

}  // namespace

void Picture::validate(const MeshSpec& spec) const {
  detail::each_component({Components(variable, component)});
  detail::weight_component(weight);
  check_plane(*this, spec);
  check_range(*this);
}

void detail::write_logged(const Stream& stream, Fields& fields, const Picture& picture,
                          const std::filesystem::path& path, WarningLog& log) {
  const Mesh& mesh = fields.mesh();
  const Communicator& ranks = mesh.communicator();
  ranks.agree([&] { picture.validate(mesh.spec()); });
  const Samples samples = watched_samples(stream, fields, picture, path.filename().string(), log);
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    WholeFile file(path);
    write_text(file.temporary(), encode_png(plot(picture, mesh.spec(), samples)));
    file.commit();
  });
}

void write_picture(const Stream& stream, Fields& fields, const Picture& picture,
                   const std::filesystem::path& path) {
  detail::WarningLog log(fields.mesh().communicator());
  detail::write_logged(stream, fields, picture, path, log);
}

}  // namespace meshpack
