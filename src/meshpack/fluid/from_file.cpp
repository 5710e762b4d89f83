#include <meshpack/fluid/gas_state.hpp>

namespace meshpack::fluid::detail {

void start_from_file_if_asked(GasState&) {}

}  // namespace meshpack::fluid::detail
