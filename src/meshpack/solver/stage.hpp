#pragma once

#include <meshpack/exchange/inner_blocks.hpp>
#include <meshpack/field/neighborhood_pack.hpp>
#include <meshpack/solver/care_list.hpp>
#include <meshpack/solver/context.hpp>
#include <meshpack/solver/reconstruction.hpp>
#include <meshpack/solver/repair_tally.hpp>

// All that the kernels of one stage are told. A pack that a stage does not need has no variables.

namespace meshpack::detail {

/// What changes from step to step. It is in device memory, so that a recorded step can be replayed.
struct StepControl {
  static constexpr int most_stages = 3;

  Moment before[most_stages];  ///< of each stage's input
  Moment after[most_stages];   ///< and of its output
  Real cfl;
  Peak fastest;       ///< signal speed over cell width, after the step
  int has_new_marks;  ///< in a round of first-order flux correction
};

/// The fields of constrained transport.
struct FaceStage {
  Pack in;
  Pack base;
  Pack out;
  Pack backup;
  Pack edges;  ///< the electric field
  InnerBlocks inner;
};

/// What the fluid's update leaves for the scalars'.
struct Flow {
  int scalars = 0;
  Pack mass_flux;
  Pack mass_source;  ///< if the law has a source
  /// How far a fraction that leaves a cell may differ from the cell's own, in differences to the
  /// cell upstream, before the rest leaves its bounds: the mass that stays over the mass that
  /// leaves.
  NeighborhoodPack leeway;

  /// The midpoint method is no mean of Euler steps. Its half step therefore moves a fraction by at
  /// most `lead` times its distance from the opposite bound. The whole step then keeps the bounds
  /// if it takes each cell to hold only 1 / (1 + lead) of its mass.
  enum class Step { euler, half, whole } step = Step::euler;
  static constexpr Real lead = Real(1) / 3;
};

/// `out = base + keep * (in - base) + weight * dt * L(in)`. In this form the coefficients need not
/// add up to one after rounding, so totals do not drift.
struct Stage {
  NeighborhoodPack in;
  Pack base;
  Pack out;  ///< may be `base`; its ghosts carry the fluxes of finer neighbours
  Real keep = 0;
  Real weight = 0;
  Reconstruction reconstruction = Reconstruction::dc;
  int number = 0;
  bool measures = false;  ///< whether it raises `control->fastest`
  bool base_is_input = false;
  bool rescues = false;  ///< whether a cell that ends inadmissible goes to the law's `rescue`
  StepControl* control;
  RepairTally tally;
  Auxiliary auxiliary;
  FaceStage faces{};
  Flow flow{};
  /// If there is one, floors wait, and the blocks' peaks go there.
  CareList care{};
  /// For first-order flux correction: positive in the cells whose faces are to be of first order.
  NeighborhoodPack marks{};
  /// It gets a copy of the base, if the stage overwrites that and may have to be redone.
  Pack backup{};

  MESHPACK_INLINE Real step() const { return weight * control->before[number].dt; }

  /// The new value of one component, given its rate of change and the `step()`.
  MESHPACK_INLINE Real advanced(Real its_in, Real its_base, Real rate, Real its_step) const {
    return its_base + mul_add(its_step, rate, keep * (its_in - its_base));
  }

  MESHPACK_INLINE void report(int block, Peak peak) const {
    if (care) return care.raise(block, peak);
    raise_peak(&control->fastest, peak);
  }
};

MESHPACK_INLINE bool is_there(const Pack& pack) { return pack.variables() > 0; }

}  // namespace meshpack::detail
