#include <meshpack/exchange/inner_fill.hpp>
#include <meshpack/field/team_loop.hpp>

namespace meshpack::detail {

struct FillInnerBlocks {
  static constexpr int ghosts_per_team = 4096;

  Pack pack;
  const int* blocks;
  const int* neighbors;
  const InnerFill::Ghost* ghosts;
  int count;

  MESHPACK_INLINE int pieces() const { return divide_up(count, ghosts_per_team); }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int array = team.league_rank() / pieces();
    const int block = blocks[array / pack.variables()];
    const int variable = array % pack.variables();
    if (!pack.allocated(block, variable)) return;
    Real* const to = pack.data(block, variable);
    auto* const from =
        static_cast<const Real**>(team.team_shmem().get_shmem(std::size_t{scratch_bytes}));
    for (int n = team.team_rank(); n < InnerBlocks::directions; n += team.team_size()) {
      const int neighbor = neighbors[block * InnerBlocks::directions + n];
      from[n] = pack.allocated(neighbor, variable) ? pack.data(neighbor, variable) : nullptr;
    }
    team.team_barrier();

    constexpr int together = 4;  // loads that a thread has in flight
    const int first = team.league_rank() % pieces() * ghosts_per_team;
    const int last = min(first + ghosts_per_team, count) - 1;
    for (int start = first + team.team_rank(); start <= last;
         start += together * team.team_size()) {
      int places[together];
      Real values[together];
      MESHPACK_UNROLL
      for (int n = 0; n < together; ++n) {
        const InnerFill::Ghost ghost = ghosts[min(start + n * team.team_size(), last)];
        const Real* const source = from[ghost.direction];
        places[n] = ghost.place;
        values[n] = source ? read_only(source + ghost.source) : 0;
      }
      MESHPACK_UNROLL
      for (int n = 0; n < together; ++n) {
        if (start + n * team.team_size() <= last) to[places[n]] = values[n];
      }
    }
  }

  static constexpr std::size_t scratch_bytes = InnerBlocks::directions * sizeof(const Real*);
};

void InnerFill::rebuild(const Stream& stream, const Mesh& mesh) {
  find_inner_blocks(stream, mesh, neighbors_);
  std::vector<int> blocks;
  for (int block = 0; block < mesh.blocks(); ++block) {
    if (neighbors_.host(std::size_t{InnerBlocks::directions} * block) >= 0) blocks.push_back(block);
  }
  blocks_.assign(stream, blocks);
  if (ghosts_.size() > 0 || blocks.empty()) return;  // the blocks' shape never changes

  const BlockShape shape = mesh.block_shape();
  std::vector<Ghost> ghosts;
  for (int place = 0; place < shape.padded().size(); ++place) {
    const Index3 direction = InnerBlocks::direction_of(shape.padded()[place], shape);
    if (direction == Index3{}) continue;
    ghosts.push_back({place, InnerBlocks::number_of(direction),
                      place - dot(times(direction, shape.cells), shape.strides())});
  }
  ghosts_.assign(stream, ghosts);
}

void InnerFill::make_visible(const Stream& stream) const {
  neighbors_.make_visible(stream);
  blocks_.make_visible(stream);
  ghosts_.make_visible(stream);
}

void InnerFill::run(const Stream& stream, const Pack& pack) const {
  const FillInnerBlocks fill{pack, blocks_.device(), neighbors_.device(), ghosts_.device(),
                             static_cast<int>(ghosts_.size())};
  const int count = static_cast<int>(blocks_.size()) * pack.variables() * fill.pieces();
  if (count == 0) return;
  auto policy = teams<256>(stream, count);
  policy.set_scratch_size(0, Kokkos::PerTeam(FillInnerBlocks::scratch_bytes + 8));
  Kokkos::parallel_for("meshpack: fill inner blocks", policy, fill);
}

}  // namespace meshpack::detail
