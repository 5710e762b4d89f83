#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include <meshpack/driver/settings.hpp>
#include <meshpack/io/history.hpp>

namespace meshpack::detail {

struct Clock {
  Real time = 0;
  Real dt = 0;  ///< the step that the present state allows
  std::int64_t cycle = 0;
};

/// A run's outputs and when each is due. Every call is collective.
class Outputs {
 public:
  /// Creates the folder and checks that it takes files; throws an InputError if not. Changes no
  /// file.
  Outputs(Communicator ranks, std::filesystem::path folder,
          const std::vector<OutputSettings>& outputs, const Declarations& program,
          const std::string& deck_text);

  /// Writes those that are due: all at the start, and then at the first cycle on or after their
  /// time.
  void write_due(const Stream& stream, Fields& fields, const Clock& clock);
  void write_final(const Stream& stream, Fields& fields, const Clock& clock);

 private:
  struct Output {
    OutputSettings settings;
    int count = 0;
    Real next_time = 0;
    std::optional<HistoryFile> history;
    std::int64_t last_row = -1;
  };

  void write(const Stream& stream, Fields& fields, const Clock& clock, Output& output,
             const std::string& number);

  Communicator ranks_;
  std::filesystem::path folder_;
  std::vector<HistoryColumns> columns_;
  std::vector<Output> outputs_;
};

}  // namespace meshpack::detail
