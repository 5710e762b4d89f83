#include <meshpack/elliptic/multigrid.hpp>
#include <meshpack/elliptic/row_loop.hpp>
#include <meshpack/elliptic/smoother.hpp>

namespace meshpack::detail::mg {
namespace {

template <bool Stored>
struct AddDirichletValues {
  Grid grid;
  Real* f;

  MESHPACK_INLINE void operator()(const Row& row, int first, int end) const {
    const RowOperator<Stored> stencil(grid, f, row);
    MESHPACK_UNROLL
    for (int face = 0; face < 6; ++face) {
      if (grid.patches[row.patch].beyond[face] != Beyond::dirichlet) continue;
      for (int i = first; i < end; ++i) {
        if (row.touches(grid, face, i))
          f[row.first(grid.layout) + i] += stencil.conductance(face, i) * stencil.u.beside(face, i);
      }
    }
  }
};

}  // namespace

bool Multigrid::follow(const Stream& stream, const Mesh& mesh) {
  if (mesh_ == mesh) return false;
  mesh_.reset();
  covers_.clear();
  has_end_points_ = false;
  shapes_ = level_shapes(mesh);
  while (std::ssize(levels_) < depth()) {
    levels_.emplace_back(network_);
    transitions_.emplace_back(network_);
  }
  const auto cover_of = [&](int level) -> const Cover& {
    return covers_.try_emplace(shapes_[level].cut, mesh, ends_, shapes_[level].cut).first->second;
  };
  const Communicator& ranks = network_.ranks();
  for (int n = 0; n < depth(); ++n) {
    Level& level = levels_[n];
    Transport::connect(ranks, {level.transport()},
                       [&] { level.plan(stream, cover_of(n), shapes_[n]); });
    if (n == 0) continue;
    Transition& above = transitions_[n - 1];
    Transport::connect(ranks, {above.down_transport(), above.up_transport()}, [&] {
      above.plan(stream, cover_of(n - 1), levels_[n - 1], cover_of(n), level);
    });
  }
  mesh_ = mesh;
  return true;
}

std::size_t Multigrid::bytes_reserved() const {
  std::size_t bytes = 0;
  for (const Level& level : levels_) bytes += level.bytes_reserved();
  return bytes;
}

void Multigrid::set_coefficients(const Stream& stream, Real a, Real b,
                                 const std::function<void()>& set_finest) {
  // Recordings hold the constants, but only the addresses of stored coefficients.
  if (!set_finest || !finest().grid().stored) replays_.clear();
  network_.ranks().agree([&] {
    for (int n = 0; n < depth(); ++n) {
      if (set_finest || !shapes_[n].even()) {
        levels_[n].reserve_stored(stream);
      } else {
        levels_[n].set_constants(a, b);
      }
    }
  });
  if (set_finest) set_finest();
  for (int n = 1; n < depth(); ++n) {
    if (levels_[n].grid().stored) transitions_[n - 1].restrict_coefficients(stream);
  }
}

void Multigrid::set_ends(const Stream& stream, const BoundaryLauncher& values) {
  if (!values) return;
  if (!has_end_points_) {
    network_.ranks().agree([&] {
      for (int n = 0; n < depth(); ++n) levels_[n].reserve_ends(stream);
    });
    has_end_points_ = true;
  }
  finest().set_ends(stream, values);
}

void Multigrid::finish_source(const Stream& stream, const BoundaryLauncher& values,
                              bool for_full_cycle) {
  const int levels = for_full_cycle ? depth() : 1;
  for (int n = 0; n < levels; ++n) {
    if (n + 1 < levels) transitions_[n].restrict_source(stream);
    if (!values) continue;
    const Level& level = levels_[n];
    if (n > 0) level.set_ends(stream, values);
    for_each_row<AddDirichletValues>(stream, "meshpack: elliptic boundary terms",
                                     level.grid().count, level.grid().cells, level.grid(),
                                     level.f());
    level.clear_ends(stream);
  }
}

void Multigrid::v_cycle(const Stream& stream, Real* u, const Real* f, int sweeps, bool from_zero) {
  replay(stream, {u, f, sweeps, from_zero}, [&] { descend(stream, 0, u, f, sweeps, from_zero); });
}

void Multigrid::full_cycle(const Stream& stream, int sweeps) {
  replay(stream, {finest().u(), nullptr, sweeps, true}, [&] {
    for (int n = depth() - 1; n >= 0; --n) {
      const bool is_coarsest = n + 1 == depth();
      if (!is_coarsest) transitions_[n].interpolate_solution(stream);
      descend(stream, n, levels_[n].u(), levels_[n].f(), sweeps, is_coarsest);
    }
  });
}

void Multigrid::descend(const Stream& stream, int level, Real* u, const Real* f, int sweeps,
                        bool from_zero) {
  smooth(stream, levels_[level], u, f, sweeps,
         from_zero ? Smoothing::from_zero : Smoothing::before);
  if (level + 1 == depth()) return;
  const Level& coarse = levels_[level + 1];
  transitions_[level].restrict_residual(stream, u, f);
  descend(stream, level + 1, coarse.u(), coarse.f(), sweeps, true);
  transitions_[level].add_correction(stream, u);
  smooth(stream, levels_[level], u, f, sweeps, Smoothing::after);
}

void Multigrid::replay(const Stream& stream, const CycleKey& key,
                       const std::function<void()>& queue_cycle) {
  Replay& replay = replays_[key];
  // A cycle that runs only once or twice would never repay its recording.
  if (Recording::supported && network_.ranks().size() == 1 && replay.recording.empty() &&
      ++replay.runs == 3)
    replay.recording = Recording(stream, queue_cycle);
  if (replay.recording.empty()) return queue_cycle();
  replay.recording.launch(stream);
}

}  // namespace meshpack::detail::mg
