#include <meshpack/solver/rate.hpp>

namespace meshpack {

Rate::Rate(detail::Internal, Pack registers, Pack out, const detail::RegisterUpdate& update,
           Real dt)
    : registers_(std::move(registers)),
      out_(std::move(out)),
      stride_(out_.padded().size()),
      base_(update.base * out_.variables()),
      places_{base_, base_, base_},
      step_(static_cast<Real>(update.weight * dt)) {
  for (const auto& [place, share] : update.terms) {
    places_[terms_] = place * out_.variables();
    shares_[terms_++] = static_cast<Real>(share);
  }
}

}  // namespace meshpack
