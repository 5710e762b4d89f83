#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <meshpack/file/variable.hpp>
#include <meshpack/file/warning_log.hpp>

namespace meshpack::detail {

/// Looks among the values that go into a file for those that are not finite, for those that
/// float32 cannot hold, and for those of an integer field that are not whole.
class ValueWatch {
 public:
  /// Where the n-th of some values lies, as in "at position ...".
  using Place = std::function<std::string(std::size_t n)>;

  /// Adds a series of values, such as a component, and returns its number. All ranks add the same.
  int add(std::string name, bool as_float32);
  /// One series for each component. Returns the number of the first.
  int add(const Field& field, bool as_float32);

  void inspect(int series, std::span<const Real> values, const Place& place);
  /// What `variable.to_rows` gave for some of this rank's blocks, once it is on the host.
  void inspect(int first_series, const Variable& variable, const Mesh& mesh,
               std::span<const int> blocks, const Real* rows);

  /// Warns of the first bad value of each kind, once for each field or lone series. Collective.
  void report(const Communicator& ranks, const std::string& where, WarningLog& log) const;

 private:
  enum Fault { not_finite, overflows, vanishes, not_whole, faults };

  struct Series {
    std::string name;
    std::string subject;  ///< that the warnings about it count as one on
    bool as_float32;
    bool is_integer = false;
    std::array<std::string, faults> first{};  ///< each a value and its place
    double greatest = 0;                      ///< in magnitude
    bool is_positive = true;
  };

  std::vector<Series> series_;
};

/// Whether values in device memory are all finite. Waits for the device.
bool all_finite(const Stream& stream, const Real* values, std::size_t count);

/// Warns of the values in `fields` that are not finite. It is slow. Collective.
void warn_of_values_not_finite(const Stream& stream, Fields& fields, const std::string& where,
                               WarningLog& log);

}  // namespace meshpack::detail
