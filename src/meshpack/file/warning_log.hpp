#pragma once

#include <set>
#include <string>

#include <meshpack/comm/communicator.hpp>

namespace meshpack::detail {

/// Prints warnings from rank 0, and counts them. Every rank gives the same ones.
class WarningLog {
 public:
  explicit WarningLog(const Communicator& ranks) : prints_(ranks.rank() == 0) {}

  void warn(const std::string& text);
  /// Only the first on each subject, since a run would repeat it with every output.
  void warn_once(const std::string& subject, const std::string& text) {
    if (subjects_.insert(subject).second) warn(text);
  }

  int count() const { return count_; }
  /// Such as "2 warnings".
  std::string count_text() const;

 private:
  bool prints_;
  int count_ = 0;
  std::set<std::string> subjects_;
};

}  // namespace meshpack::detail
