#pragma once

#include <meshpack/field/fields.hpp>
#include <meshpack/solver/law_kernels.hpp>

namespace meshpack::detail {

/// Throws, on every rank, an Error that names the first cell along the curve whose state or signal
/// speed is not finite.
[[noreturn]] void report_fault(const Stream& stream, Fields& fields, const Field& field,
                               const LawKernels& kernels);

}  // namespace meshpack::detail
