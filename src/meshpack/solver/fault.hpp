#pragma once

#include <span>

#include <meshpack/field/fields.hpp>
#include <meshpack/solver/law_kernels.hpp>

namespace meshpack::detail {

/// A state that is not finite, or has no finite signal speed.
class StateError : public Error {
 public:
  using Error::Error;
};

/// Throws, on every rank, a StateError that names the first such cell along the curve. A negative
/// pressure is NaN everywhere around it a stage later, so the earliest of the `stages` that has one
/// in its output speaks. The last of them must have one.
[[noreturn]] void report_fault(const Stream& stream, Fields& fields, std::span<const Stage> stages,
                               const LawKernels& kernels);

}  // namespace meshpack::detail
