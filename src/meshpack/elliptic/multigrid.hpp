#pragma once

#include <deque>
#include <map>
#include <optional>
#include <tuple>

#include <meshpack/elliptic/transition.hpp>
#include <meshpack/exec/recording.hpp>

namespace meshpack::detail::mg {

/// The levels of a mesh, and the cycles through them. Every cycle is linear. Its calls are
/// collective, and on one rank the cycles do not block.
class Multigrid {
 public:
  Multigrid(Network& network, const DomainEnds& ends) : network_(network), ends_(ends) {}

  /// Plans the levels for a mesh, unless they are its own already, and says whether it has.
  bool follow(const Stream& stream, const Mesh& mesh);
  Level& finest() { return levels_.front(); }
  std::size_t bytes_reserved() const;

  /// With `set_finest`, the coefficients are stored ones, and it sets those of the finest level.
  void set_coefficients(const Stream& stream, Real a, Real b,
                        const std::function<void()>& set_finest);

  /// Puts the boundary values in the finest level's slots, for Neumann's part of f and for the
  /// ghosts of a solution. Here and below, `values` may be empty.
  void set_ends(const Stream& stream, const BoundaryLauncher& values);
  /// After `set_ends`, adds Dirichlet's part to the finest f, and clears the slots. For a full
  /// cycle it gives every level its f.
  void finish_source(const Stream& stream, const BoundaryLauncher& values, bool for_full_cycle);

  /// Improves u, or if `from_zero` sets it.
  void v_cycle(const Stream& stream, Real* u, const Real* f, int sweeps, bool from_zero);
  /// Sets the finest level's u.
  void full_cycle(const Stream& stream, int sweeps);

 private:
  struct Replay {
    int runs = 0;
    Recording recording;
  };
  /// u, f, the sweeps, and whether it starts from zero. A full cycle has no f.
  using CycleKey = std::tuple<Real*, const Real*, int, bool>;

  int depth() const { return static_cast<int>(shapes_.size()); }
  void descend(const Stream& stream, int level, Real* u, const Real* f, int sweeps, bool from_zero);
  void replay(const Stream& stream, const CycleKey& key, const std::function<void()>& queue_cycle);

  Network& network_;
  DomainEnds ends_;
  std::optional<Mesh> mesh_;
  std::vector<LevelShape> shapes_;
  std::map<int, Cover> covers_;  // by cut
  std::deque<Level> levels_;     // there may be more than are in use
  std::deque<Transition> transitions_;
  bool has_end_points_ = false;
  std::map<CycleKey, Replay> replays_;
};

}  // namespace meshpack::detail::mg
