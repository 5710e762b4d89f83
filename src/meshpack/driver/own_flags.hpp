#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <meshpack/file/saved_state.hpp>

namespace meshpack::detail {

/// The arguments `--name`, `--name=value` and `--name value` that are not the driver's, until the
/// program's set-up asks for them.
class OwnFlags {
 public:
  void add(const std::string& name, const std::optional<std::string>& value);

  /// Calls `parse(value)` if the flag was given; a switch with no value has "true". Throws an
  /// InputError that names the flag for a missing or bad value.
  void read(const std::string& name, bool is_switch, const std::string& fallback,
            std::string_view help, const std::function<void(std::string_view)>& parse);

  /// Throws an InputError if one was given that was not read.
  void refuse_unknown() const;
  /// Lines on those that were read.
  std::string help() const;
  /// Those that were given, each after a space.
  std::string text() const;

  void save(SavedState& state) const;
  /// A warning, if the saved run had others.
  std::optional<std::string> difference_from(const SavedState& state) const;

 private:
  std::map<std::string, std::optional<std::string>> given_;
  std::map<std::string, std::string> help_;
};

}  // namespace meshpack::detail
