#pragma once

#include <meshpack/analysis/reduced.hpp>
#include <meshpack/file/background_job.hpp>
#include <meshpack/file/warning_log.hpp>

namespace meshpack::detail {

/// `write_reduced`, for a caller that counts its warnings and wants each only once. `commit` is
/// that of `write_file`.
void write_logged(const Communicator& ranks, const Reduced& reduced, double time,
                  const std::filesystem::path& path, WarningLog& log,
                  BackgroundJob* commit = nullptr);

/// Warns once for each result that has values that are not finite. `where` names the file.
void warn_of_results_not_finite(const Reduced& reduced, const std::string& where, WarningLog& log);

/// Whether `write_reduced` made this file. Not collective.
bool is_reduced_file(const std::filesystem::path& path);

}  // namespace meshpack::detail
