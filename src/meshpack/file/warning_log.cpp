#include <cstdio>

#include <meshpack/file/warning_log.hpp>

namespace meshpack::detail {

void WarningLog::warn(const std::string& text) {
  ++count_;
  if (prints_) std::fputs(("warning: " + text + "\n").c_str(), stderr);
}

std::string WarningLog::count_text() const {
  return std::to_string(count_) + (count_ == 1 ? " warning" : " warnings");
}

}  // namespace meshpack::detail
