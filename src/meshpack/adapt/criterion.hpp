#pragma once

#include <concepts>
#include <functional>

#include <meshpack/adapt/tag_kernel.hpp>

namespace meshpack {

/// A reason to refine: an indicator, `Real(const Neighbors&)`, of a quantity that is computed from
/// a field cell by cell. Both run on the device, in one kernel for all blocks.
class Criterion {
 public:
  /// The quantity is one component of the field.
  template <std::invocable<const Neighbors&> Indicator>
  Criterion(const Field& field, int component, const Indicator& indicator,
            const Thresholds& thresholds = {})
      : Criterion(field, component, 1, thresholds, launcher(detail::Component{}, indicator)) {}

  /// The quantity is `quantity(state)`, where `Quantity::State` is a Vec of all the field's
  /// components but its scalars.
  template <class Quantity, std::invocable<const Neighbors&> Indicator>
    requires std::invocable<Quantity, typename Quantity::State>
  Criterion(const Field& field, const Quantity& quantity, const Indicator& indicator,
            const Thresholds& thresholds = {})
      : Criterion(field, 0, Quantity::State::size, thresholds, launcher(quantity, indicator)) {}

  const Field& field() const { return field_; }

 private:
  friend class Remesher;
  using Launcher = std::function<void(const Stream&, const detail::TagArguments&)>;

  Criterion(Field field, int first_component, int components, const Thresholds& thresholds,
            Launcher launch);

  template <class Quantity, class Indicator>
  static Launcher launcher(const Quantity& quantity, const Indicator& indicator) {
    return [=](const Stream& stream, const detail::TagArguments& arguments) {
      detail::TagKernel<Quantity, Indicator>::launch(stream, quantity, indicator, arguments);
    };
  }

  Field field_;
  int first_component_;
  Thresholds thresholds_;
  Launcher launch_;
};

}  // namespace meshpack
