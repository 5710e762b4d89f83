#pragma once

#include <meshpack/elliptic/child_rules.hpp>
#include <meshpack/elliptic/grid.hpp>
#include <meshpack/elliptic/job_round.hpp>

namespace meshpack::detail::mg {

/// One layer of cells or faces in an array.
struct Sheet {
  int first;
  int strides[2];
  int inward;  ///< to the next layer

  MESHPACK_INLINE int operator()(int p, int q) const {
    return first + p * strides[0] + q * strides[1];
  }
};

/// Writes a slot, a quarter of one, or a message. At an interface the finer patch's rank does all
/// the arithmetic, since it has the conductances.
struct HaloJob {
  enum class Kind { copy, to_fine, to_coarse };

  Kind kind;
  int message = -1;
  bool reads_message = false;  ///< or else it writes it, if it has one
  int extent[2];               ///< a thread has one of these values, or the fine faces of one
  Sheet from;                  ///< in the vector or the message
  Sheet to;                    ///< in the slots or the message
  // The rest is for interfaces.
  int halves[2];
  int corner[2];  ///< of the fine patch on the coarse one's face
  int rules[2];   ///< where the ChildRules start
  Real second_share;
  Sheet fine_cells;
  Sheet fine_faces;
};

/// Fills the slots of a level.
///
/// Across an interface, the flux through a fine face is its conductance times the difference
/// between the coarse value, interpolated along the face, and the mean of the two fine cells behind
/// it. That is the derivative of the parabola through those three means. The coarse cell sees the
/// mean of its fine neighbours, so its flux is the sum of theirs.
class Halo {
 public:
  enum class Carried {
    solution,
    cell_values,   ///< a fine slot gets those of the coarse cells as they are
    conductances,  ///< a coarse slot gets the sums of those of the fine faces
  };

  explicit Halo(Network& network) : round_(network) {}

  Transport* transport() { return round_.transport(); }
  /// `patches` are those of `grid`, on the host.
  void plan(const Stream& stream, const Cover& cover, const Grid& grid,
            std::span<const Patch> patches);
  /// Collective.
  void fill(const Stream& stream, const Grid& grid, const Real* vector, Carried what);

 private:
  JobRound<HaloJob> round_;
  Table<ChildRule> rules_{"multigrid interpolation"};
};

}  // namespace meshpack::detail::mg
