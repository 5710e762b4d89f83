#pragma once

#include "frame.hpp"

namespace hydro {

/// A ball of high pressure at rest, in a uniform field.
class Blast {
 public:
  explicit Blast(mp::Simulation& sim, const mp::Vec<3>& field = {})
      : frame_(sim.domain()), field_(field) {
    mp::Deck& deck = sim.deck();
    const std::string block = "problem/blast/";
    pressure_ = read_positive(deck, block + "pressure_ambient", {}, "outside the blast");
    pressure_ratio_ = read_positive(deck, block + "pressure_ratio", {}, "inside over outside");
    density_ = read_positive(deck, block + "density_ambient", 1, "outside the blast");
    density_ratio_ = read_positive(deck, block + "density_ratio", 1, "inside over outside");
    outer_ = read_positive(deck, block + "radius_outer", {}, "where the ratios have fallen to 1");
    inner_ = deck.get_or(block + "radius_inner", outer_,
                         "within which they hold in full; by default the outer");
    deck.require(block + "radius_inner", inner_ >= 0 && inner_ <= outer_,
                 "must be from 0 to radius_outer");
    for (int axis = 0; axis < 3; ++axis) {
      center_[axis] =
          deck.get_or<Real>(block + "x" + std::to_string(axis + 1) + "_0", 0, "the centre");
    }
  }

  /// 1 in the ball, and 0 outside it.
  MESHPACK_INLINE Real share_at(const mp::Vec<3>& x) const {
    const mp::Vec<3> offset = frame_.offset(center_, x);
    const Real radius = Kokkos::sqrt(mp::dot(offset, offset));
    return radius >= outer_ ? 0 : radius <= inner_ ? 1 : (outer_ - radius) / (outer_ - inner_);
  }

  MESHPACK_INLINE Primitive operator()(const mp::Vec<3>& x) const {
    const Real share = share_at(x);
    const auto factor = [share](Real ratio) {
      return share == 0 ? 1 : share == 1 ? ratio : Kokkos::pow(ratio, share);
    };
    return {density_ * factor(density_ratio_), {}, pressure_ * factor(pressure_ratio_), field_};
  }

 private:
  Frame frame_;
  mp::Vec<3> field_;
  Real pressure_;
  Real pressure_ratio_;
  Real density_;
  Real density_ratio_;
  Real outer_;
  Real inner_;
  mp::Vec<3> center_;
};

}  // namespace hydro
