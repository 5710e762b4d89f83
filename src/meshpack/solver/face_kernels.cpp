#include <meshpack/solver/face_kernels.hpp>

namespace meshpack::detail {

struct AdvanceFaces {
  PackWork work;
  FaceStage faces;
  Real keep;
  Real weight;
  const StepControl* control;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = work.block(team.league_rank());
    const BlockShape& shape = faces.out.shape();
    const Index3& strides = faces.out.strides();
    const Vec<3> inverse = faces.out.geometry(block).inverse_spacing;
    const Real step = weight * control->dt;
    const Real kept = keep;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Box box = intersection(work.piece(team.league_rank()), faces.out.elements(axis));
      if (box.size() == 0) continue;
      // This is `curl`, with the look-ups taken out of the loop.
      const int a = (axis + 1) % 3;
      const int b = (axis + 2) % 3;
      const int next_a = dot(next_along(shape, a), strides);
      const int next_b = dot(next_along(shape, b), strides);
      const Real* const along_a = faces.edges.data(block, a);
      const Real* const along_b = faces.edges.data(block, b);
      const Real* const in = faces.in.data(block, axis);
      const Real* const base = faces.base.data(block, axis);
      Real* const out = faces.out.data(block, axis);
      for_each_index(team, box, [&](const Index3& index) {
        const int n = index[2] * strides[2] + index[1] * strides[1] + index[0];
        const Real rate = (along_a[n + next_b] - along_a[n]) * inverse[b] -
                          (along_b[n + next_a] - along_b[n]) * inverse[a];
        out[n] = base[n] + mul_add(step, rate, kept * (in[n] - base[n]));
      });
    }
  }
};

void advance_faces(const Stream& stream, const Stage& stage) {
  const PackWork work(stage.faces.out, stage.faces.out.elements(), device_is_host ? 8192 : 2048);
  if (work.teams() == 0) return;
  Kokkos::parallel_for("meshpack: advance faces", teams<PackWork::threads>(stream, work.teams()),
                       AdvanceFaces{work, stage.faces, stage.keep, stage.weight, stage.control});
}

}  // namespace meshpack::detail
