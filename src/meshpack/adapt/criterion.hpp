#pragma once

#include <concepts>
#include <functional>
#include <vector>

#include <meshpack/adapt/tag_kernel.hpp>
#include <meshpack/field/fields.hpp>

namespace meshpack {
namespace detail {
class Tagger;
}

/// A reason to refine: an indicator, `Real(const Neighbors&)`, of a quantity that is computed from
/// fields cell by cell. Both run on the device, in one kernel for all blocks.
class Criterion {
 public:
  /// The quantity is one component of the field.
  template <std::invocable<const Neighbors&> Indicator>
  Criterion(const Field& field, int component, const Indicator& indicator,
            const Thresholds& thresholds = {})
      : Criterion(field, component, 1,
                  of_state(field, component, detail::Component{}, indicator, thresholds)) {}

  /// The quantity is `quantity(state)`, where `Quantity::State` is a Vec of all the field's
  /// components but its scalars.
  template <class Quantity, std::invocable<const Neighbors&> Indicator>
    requires std::invocable<Quantity, typename Quantity::State>
  Criterion(const Field& field, const Quantity& quantity, const Indicator& indicator,
            const Thresholds& thresholds = {})
      : Criterion(field, 0, Quantity::State::size,
                  of_state(field, 0, quantity, indicator, thresholds)) {}

  /// The quantity is `quantity(pack, cell)`, of the pack of these fields, whose ghosts are all
  /// filled for it. It is called for the first layer of ghosts too, and may read as far around a
  /// cell as the other layers allow. Read a sparse field with `load_or_zero`.
  template <std::invocable<const Pack&, const Cell&> Quantity,
            std::invocable<const Neighbors&> Indicator>
  Criterion(const std::vector<Field>& fields, const Quantity& quantity, const Indicator& indicator,
            const Thresholds& thresholds = {})
      : Criterion(fields, of_pack(fields, quantity, indicator, thresholds)) {}

  /// The first, if it has several.
  const Field& field() const { return fields_.front(); }

 private:
  friend class detail::Tagger;
  using Launcher = std::function<void(const Stream&, Fields&, const detail::TagArguments&)>;

  Criterion(const Field& field, int first_component, int components, Launcher launch);
  Criterion(std::vector<Field> fields, Launcher launch);

  template <class Quantity, class Indicator>
  static Launcher of_state(const Field& field, int first, const Quantity& quantity,
                           const Indicator& indicator, const Thresholds& thresholds) {
    return [=](const Stream& stream, Fields& all, const detail::TagArguments& arguments) {
      detail::queue_tagging<detail::QuantityOfState<Quantity>, Indicator>(
          stream,
          {{quantity, all.neighborhood(stream, field), first}, indicator, thresholds, arguments});
    };
  }

  template <class Quantity, class Indicator>
  static Launcher of_pack(const std::vector<Field>& fields, const Quantity& quantity,
                          const Indicator& indicator, const Thresholds& thresholds) {
    return [=](const Stream& stream, Fields& all, const detail::TagArguments& arguments) {
      detail::queue_tagging<detail::QuantityOfPack<Quantity>, Indicator>(
          stream, {{quantity, all.pack(stream, fields)}, indicator, thresholds, arguments});
    };
  }

  std::vector<Field> fields_;
  bool in_place_ = false;  // whether it reads through a neighbourhood pack
  Launcher launch_;
};

}  // namespace meshpack
