#include <meshpack/exchange/exchanger.hpp>
#include <meshpack/exchange/potential.hpp>
#include <meshpack/field/staggered.hpp>

namespace meshpack::detail {

struct SetToCurl {
  Pack edges;
  Pack faces;
  Vec<3> uniform;

  MESHPACK_INLINE void operator()(const Cell& cell, int axis) const {
    faces(cell, axis) = uniform[axis] + curl(edges, cell, axis);
  }
};

void set_to_curl_of_samples(const Stream& stream, GhostExchange& ghosts, const Field& faces,
                            const Vec<3>& uniform,
                            const std::function<void(const Pack& edges)>& sample) {
  if (faces.centering() != Centering::face || faces.components() != 3)
    throw Error("a curl needs a face field with one value on each face, which '" + faces.name() +
                "' is not");
  Fields& fields = ghosts.fields();
  const Field potential = fields.add(
      stream, Field::workspace(internal, faces.name() + "'s potential", Centering::edge, false));
  const Pack edges = fields.pack(stream, potential);
  sample(edges);
  ghosts.synchronize(stream, edges);
  const SetToCurl set{edges, fields.pack(stream, faces), uniform};
  for_each_element(stream, "meshpack: curl of a potential", set.faces, set);
  if (has_poles(fields.mesh().spec())) {
    GhostFill& axis =
        ghosts.exchanger(internal).ghost_fill(stream, set.faces, axis_elements(Centering::face));
    axis.start(stream, {});
    sync_wait(axis.finish(stream));
  }
  fields.remove(potential);
}

}  // namespace meshpack::detail
