#include <meshpack/core/checks.hpp>

namespace meshpack::detail {
namespace {

constinit bool any_file_is_checked = false;  // settled before main starts

}  // namespace

bool checks_requested() { return any_file_is_checked; }

bool request_checks() { return any_file_is_checked = true; }

}  // namespace meshpack::detail
