#include <meshpack/solver/correction.hpp>

namespace meshpack::detail {

struct CountRedoneCells {
  BlockWork work;
  Stage stage;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    work.share(team, [&](int block, const Box& piece) {
      if (!stage.out.allocated(block)) return;
      for_each_index<Iterations::ordered>(team, piece, [&](const Index3& index) {
        if (marks_near(stage, {block, index}) > 0) stage.tally.note_redone({block, index});
      });
    });
  }
};

void count_redone_cells(const Stream& stream, const Stage& stage) {
  const BlockWork work(stage.out, 1024, stage.care);
  if (work.teams() == 0) return;
  Kokkos::parallel_for("meshpack: count redone cells",
                       teams<BlockWork::threads>(stream, work.teams()),
                       CountRedoneCells{work, stage});
}

}  // namespace meshpack::detail
