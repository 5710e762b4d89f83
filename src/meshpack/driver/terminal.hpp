#pragma once

#include <optional>
#include <string>
#include <vector>

namespace meshpack::detail {

/// Opens /dev/null for each standard stream that the process was started without. Otherwise a file
/// would get that descriptor, and with it the text meant for the stream.
void open_missing_standard_streams();

/// The columns of the terminal that a person reads the standard output on; nothing if it goes to a
/// file or a pipe.
std::optional<int> terminal_width();

/// A line of less than `width` characters: a bar, a percentage, and as many figures as fit, which
/// are given with the most important first.
std::string progress_bar(double fraction, const std::vector<std::string>& figures, int width);

/// As H:MM:SS.
std::string duration_text(double seconds);

}  // namespace meshpack::detail
