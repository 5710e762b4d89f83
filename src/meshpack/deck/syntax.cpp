#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/deck/names.hpp>
#include <meshpack/deck/syntax.hpp>
#include <meshpack/deck/text.hpp>

namespace meshpack::detail {
namespace {

constexpr std::string_view key_name_rule =
    "a key's name has only letters, digits, '_', '-' and '.'";
constexpr std::string_view block_name_rule =
    "a block's name has only letters, digits, '_', '-' and '.', with '/' between its parts";

bool is_name_character(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || c == '-' || c == '.';
}

bool is_key_name(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), is_name_character);
}

bool is_block_name(std::string_view name) {
  for (auto slash = name.find('/'); slash != std::string_view::npos; slash = name.find('/')) {
    if (!is_key_name(name.substr(0, slash))) return false;
    name.remove_prefix(slash + 1);
  }
  return is_key_name(name);
}

/// Whether a line of free text that starts with `<` was meant as a heading, even a broken one.
/// `<5% error` and `<someone@example.org>` were not.
bool resembles_heading(std::string_view line) {
  const std::string_view name = trim(line.substr(1, line.find('>') - 1));
  if (line.ends_with('>') && is_block_name(name)) return true;
  return !name.empty() && is_letter(name.front()) &&
         std::all_of(name.begin(), name.end(),
                     [](char c) { return is_name_character(c) || c == '/' || c == ' '; });
}

/// Why a deck cannot hold this value, if it cannot.
std::optional<std::string_view> flaw_in_value(std::string_view value) {
  if (value.empty()) return "the value is empty";
  if (value.ends_with('&')) return "dangling '&': nothing continues the value";
  if (value.find('#') != std::string_view::npos) return "a value cannot hold '#'";
  if (value.find(undecodable_mark) != std::string_view::npos) {
    return "the value is neither UTF-8 nor UTF-16";
  }
  return std::nullopt;
}

class DeckParser {
 public:
  explicit DeckParser(std::string_view source_name) : source_name_(source_name) {}

  std::vector<DeckSection> parse(std::string_view text, std::string& errors) && {
    while (!text.empty() && region_ != Region::end) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      ++line_number_;
      if (looks_binary(line)) {
        add_error(line_number_, "binary data (a NUL or control character), but a deck is text");
        break;
      }
      const std::string_view content = trim(line.substr(0, line.find('#')));
      if (!content.empty()) read_line(content);
    }
    finish_assignment();
    errors = std::move(errors_);
    if (error_count_ > most_errors)
      errors += fmt::format("\n{}: and {} more", source_name_, error_count_ - most_errors);
    return std::move(sections_);
  }

 private:
  enum class Region { title, comment, block, end };
  static constexpr int most_errors = 20;

  void read_line(std::string_view line) {
    const std::size_t equals = line.find('=');
    if (pending_ && !line.starts_with('<') && equals == std::string_view::npos) {
      continue_assignment(line);
      return;
    }
    finish_assignment();

    if (line.starts_with('<') && (region_ == Region::block || resembles_heading(line))) {
      read_heading(line);
    } else if (region_ == Region::block) {
      start_assignment(line, equals);
    } else if (region_ == Region::title && equals != std::string_view::npos &&
               is_block_name(trim(line.substr(0, equals)))) {
      add_error(line_number_, fmt::format("'{}' comes before any <block>", excerpt(line)));
    }
  }

  void read_heading(std::string_view line) {
    const std::size_t close = line.find('>');
    const std::string_view name = trim(line.substr(1, close - 1));
    if (close == std::string_view::npos) {
      add_error_quoting(line, "the closing '>' is missing");
    } else if (!is_block_name(name)) {
      add_error_quoting(line, block_name_rule);
    } else if (close + 1 != line.size()) {
      add_error_quoting(line, "only a comment may follow <block> on its line");
    }

    const std::string identity = block_identity(name);
    if (identity == "comment") {
      region_ = Region::comment;
    } else if (identity == "par_end") {
      region_ = Region::end;
    } else {
      region_ = Region::block;
      sections_.push_back({lower_case(name), {}});
    }
  }

  void start_assignment(std::string_view line, std::size_t equals) {
    const std::string_view key = trim(line.substr(0, equals));
    if (equals == std::string_view::npos) {
      add_error_quoting(line, "expected 'key = value', but there is no '='");
    } else if (!is_key_name(key)) {
      add_error_quoting(line, key.empty() ? "no key comes before '='" : key_name_rule);
    } else {
      pending_ = {lower_case(key), std::string(trim(line.substr(equals + 1))), line_number_};
      if (!line.ends_with('&')) finish_assignment();
    }
  }

  // The space keeps `1 &` and `2` from becoming 12.
  void continue_assignment(std::string_view line) {
    std::string& value = pending_->value;
    value.pop_back();
    if (!value.empty() && value.back() != ' ') value += ' ';
    value += line;
    if (!line.ends_with('&')) finish_assignment();
  }

  void finish_assignment() {
    if (!pending_) return;
    DeckSection& section = sections_.back();
    if (const auto flaw = flaw_in_value(pending_->value)) {
      add_error(pending_->line,
                fmt::format("{}/{}: {}", excerpt(section.block), excerpt(pending_->key), *flaw));
    }
    section.assignments.push_back(std::move(*pending_));
    pending_.reset();
  }

  void add_error_quoting(std::string_view line, std::string_view cause) {
    add_error(line_number_, fmt::format("'{}': {}", excerpt(line), cause));
  }

  void add_error(int line_number, std::string_view message) {
    if (++error_count_ > most_errors) return;
    if (!errors_.empty()) errors_ += '\n';
    errors_ += fmt::format("{}:{}: {}", source_name_, line_number, message);
  }

  std::string_view source_name_;
  int line_number_ = 0;
  Region region_ = Region::title;
  std::vector<DeckSection> sections_;
  std::optional<DeckAssignment> pending_;  // between lines, only if its value ends in '&'
  std::string errors_;
  int error_count_ = 0;
};

}  // namespace

std::vector<DeckSection> parse_deck_sections(std::string_view bytes, std::string_view source_name,
                                             std::string& errors) {
  return DeckParser(source_name).parse(decode_text(bytes), errors);
}

bool deck_can_hold(std::string_view value) {
  return !flaw_in_value(value) && !looks_binary(value) &&
         value.find('\n') == std::string_view::npos && trim(decode_text(value)) == value;
}

DeckSection parse_deck_override(std::string_view argument) {
  const std::string decoded = decode_text(argument);
  std::string_view text = decoded;
  while (text.ends_with('\n')) text.remove_suffix(1);  // as a job script with CRLF leaves it
  if (looks_binary(text) || text.find('\n') != std::string_view::npos) {
    throw InputError("command line: an override cannot hold a line break or a control character");
  }
  const auto error = [&](std::string_view cause) {
    return InputError(fmt::format("command line: '{}': {}", excerpt(text), cause));
  };

  const std::size_t equals = text.find('=');
  const std::size_t slash = text.rfind('/', equals);
  if (equals == std::string_view::npos || slash == std::string_view::npos) {
    throw error("expected block/key=value");
  }
  const std::string_view block = trim(text.substr(0, slash));
  const std::string_view key = trim(text.substr(slash + 1, equals - slash - 1));
  const std::string_view value = trim(text.substr(equals + 1));
  if (!is_block_name(block)) throw error(block_name_rule);
  if (!is_key_name(key)) throw error(key_name_rule);
  if (const std::string name = block_identity(block); name == "comment" || name == "par_end") {
    throw error(fmt::format("<{}> holds no keys", name));
  }
  if (const auto flaw = flaw_in_value(value)) throw error(*flaw);
  return {lower_case(block), {{lower_case(key), std::string(value)}}};
}

}  // namespace meshpack::detail
