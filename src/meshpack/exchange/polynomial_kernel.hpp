#pragma once

#include <meshpack/exchange/level_transfer.hpp>
#include <meshpack/exchange/polynomial_operators.hpp>

namespace meshpack::detail {

/// These put the operator's weights for blocks of this shape on the device, and wait for that. The
/// launcher owns them.
LevelLauncher polynomial_launcher(const PolynomialRestriction& restriction,
                                  const BlockShape& shape);
LevelLauncher polynomial_launcher(const PolynomialProlongation& prolongation,
                                  const BlockShape& shape);

}  // namespace meshpack::detail
