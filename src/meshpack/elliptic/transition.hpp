#pragma once

#include <meshpack/elliptic/level.hpp>

namespace meshpack::detail::mg {

/// A fine patch, and where its image lies in a coarse one. A number on another rank is -1.
struct ImageJob {
  int fine;
  int coarse;
  Index3 corner;
  bool coarsens;  ///< it does not if it is coarser than the families that merge
  int message = -1;
};

/// Carries values between a level and the next coarser one. Whichever rank has the inputs does the
/// arithmetic, and sends the results. Its calls are collective.
class Transition {
 public:
  explicit Transition(Network& network) : down_(network), up_(network) {}

  Transport* down_transport() { return down_.transport(); }
  Transport* up_transport() { return up_.transport(); }
  /// For `Transport::connect`. The levels must outlive the plan.
  void plan(const Stream& stream, const Cover& fine_cover, Level& fine, const Cover& coarse_cover,
            Level& coarse);

  /// These set the coarse level's f.
  void restrict_source(const Stream& stream);
  void restrict_residual(const Stream& stream, const Real* u, const Real* f);
  /// Sets the coarse level's stored coefficients.
  void restrict_coefficients(const Stream& stream);

  /// These interpolate the coarse level's u: to add to a vector, or as a first guess of fine u.
  void add_correction(const Stream& stream, Real* u);
  void interpolate_solution(const Stream& stream);

 private:
  template <class Sum>
  void sum_children(const Stream& stream, const Sum& sum, Real* array, const Layout& layout,
                    Real scale = 1);
  void prolong(const Stream& stream, Real* u, bool is_correction);

  Level* fine_ = nullptr;
  Level* coarse_ = nullptr;
  Index3 largest_image_{};
  JobRound<ImageJob> down_;
  JobRound<ImageJob> up_;
};

}  // namespace meshpack::detail::mg
