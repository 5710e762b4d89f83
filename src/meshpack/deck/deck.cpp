// How a Deck is filled and read. What it says about mistakes is in messages.cpp.
#include <fmt/core.h>

#include <meshpack/deck/deck.hpp>
#include <meshpack/deck/input_file.hpp>
#include <meshpack/deck/names.hpp>
#include <meshpack/deck/other_spellings.hpp>
#include <meshpack/deck/syntax.hpp>
#include <meshpack/deck/text.hpp>

namespace meshpack {

Deck Deck::parse(std::string_view bytes, const std::string& source_name) {
  std::string errors;
  Deck deck = parse_leniently(bytes, source_name, errors);
  if (!errors.empty()) throw InputError(errors);
  return deck;
}

Deck Deck::parse_leniently(std::string_view bytes, const std::string& source_name,
                           std::string& errors) {
  detail::check_input_size(bytes.size(), source_name, "deck");
  Deck deck;
  deck.sources_.push_back(source_name);
  for (const detail::DeckSection& section :
       detail::parse_deck_sections(bytes, source_name, errors)) {
    Block& block = deck.open_block(section.block);
    for (const detail::DeckAssignment& assignment : section.assignments) {
      Setting setting{section.block + '/' + assignment.key, assignment.value,
                      fmt::format("{}:{}", source_name, assignment.line),
                      std::filesystem::path(source_name).parent_path()};
      const Setting* earlier = deck.find(setting.key);
      if (earlier && earlier->value != setting.value) {
        deck.duplicate_warnings_.push_back(fmt::format(
            "{}: duplicate key {} = {} replaces the value {} from {}", setting.place, setting.key,
            detail::excerpt(setting.value), detail::excerpt(earlier->value), earlier->place));
      }
      deck.set(block, std::move(setting));
    }
  }
  return deck;
}

Deck Deck::load(const std::filesystem::path& path) { return parse(read_file(path), path.string()); }

void Deck::apply_override(std::string_view assignment) {
  const detail::DeckSection section = detail::parse_deck_override(assignment);
  const detail::DeckAssignment& only = section.assignments.front();
  set(open_block(section.block), {section.block + '/' + only.key, only.value, "command line"});
}

void Deck::merge(const Deck& later) {
  if (&later == this) return;
  for (const Block& theirs : later.blocks_) {
    Block& ours = open_block(theirs.name);
    for (const std::string& key : theirs.key_identities) set(ours, later.settings_.at(key));
  }
  for (const KeyDescription& description : later.known_keys_) remember(description);
  sources_.insert(sources_.end(), later.sources_.begin(), later.sources_.end());
  duplicate_warnings_.insert(duplicate_warnings_.end(), later.duplicate_warnings_.begin(),
                             later.duplicate_warnings_.end());
}

bool Deck::has(std::string_view key) const { return find(key) != nullptr; }

std::filesystem::path Deck::get_path(std::string_view key, std::string_view help) {
  std::filesystem::path given = get<std::string>(key, help);
  Setting& setting = settings_.at(detail::key_identity(key));
  std::error_code unknown;
  if (std::filesystem::exists(given, unknown)) return given;
  // Only the file system knows where `..` leads from a folder that is a link.
  const std::filesystem::path beside = setting.folder / given;
  std::filesystem::path full = std::filesystem::canonical(beside, unknown);
  if (unknown) return given;
  for (const std::string& value : {full.string(), beside.string()}) {
    if (!detail::deck_can_hold(value)) continue;
    setting.value = value;
    break;
  }
  return full;
}

std::string Deck::choose_name(std::string_view key, const std::vector<std::string>& names,
                              std::optional<std::string> fallback, std::string_view help) {
  const auto index = choose_index(key, names, fallback, help);
  if (index) return names[*index];
  return std::move(*fallback);
}

std::vector<std::string> Deck::blocks_starting_with(std::string_view prefix) const {
  const std::string wanted = detail::lower_case(prefix);
  const bool with_prefix = wanted.starts_with(detail::optional_block_prefix);
  std::vector<std::string> names;
  for (const Block& block : blocks_) {
    std::string name = detail::block_identity(block.name);
    if (with_prefix && name != "job" && name != "parthenon/job") {
      name.insert(0, detail::optional_block_prefix);
    }
    if (name.starts_with(wanted)) names.push_back(std::move(name));
  }
  return names;
}

std::string Deck::text() const {
  std::string lines;
  for (const Block& block : blocks_) {
    lines += fmt::format("{}<{}>\n", lines.empty() ? "" : "\n", block.name);
    for (const std::string& key : block.key_identities) {
      lines += fmt::format("{} = {}\n", key.substr(key.rfind('/') + 1), settings_.at(key).value);
    }
  }
  return lines;
}

std::vector<KeyDescription> Deck::known_keys() const { return known_keys_; }

const Deck::Setting* Deck::ask(std::string_view key, const std::optional<std::string>& fallback,
                               std::string_view help, const std::vector<std::string>& choices) {
  KeyDescription description{std::string(key), {}, std::string(help), choices};
  if (fallback) description.default_value = fallback->empty() ? "(none)" : *fallback;
  remember(description);
  const Setting* setting = find(key);
  if (!setting && !fallback) throw_missing(description);
  return setting;
}

std::optional<std::size_t> Deck::choose_index(std::string_view key,
                                              const std::vector<std::string>& names,
                                              const std::optional<std::string>& fallback,
                                              std::string_view help) {
  const Setting* setting = ask(key, fallback, help, names);
  if (!setting) return std::nullopt;
  const std::string wanted = detail::lower_case(setting->value);
  for (std::size_t n = 0; n < names.size(); ++n) {
    if (detail::lower_case(names[n]) == wanted) return n;
  }
  reject(key, "unknown choice; the known ones are " + detail::deck_value_text(names) +
                  detail::advice_on_choice(detail::key_identity(key), setting->value, names));
}

const Deck::Setting* Deck::find(std::string_view key) const {
  const auto found = settings_.find(detail::key_identity(key));
  return found == settings_.end() ? nullptr : &found->second;
}

Deck::Block& Deck::open_block(const std::string& name) {
  const auto [position, is_new] =
      block_positions_.try_emplace(detail::block_identity(name), blocks_.size());
  if (is_new) blocks_.push_back({name, {}});
  return blocks_[position->second];
}

void Deck::set(Block& block, Setting setting) {
  const std::string identity = detail::key_identity(setting.key);
  const bool is_new = settings_.insert_or_assign(identity, std::move(setting)).second;
  if (is_new) block.key_identities.push_back(identity);
}

void Deck::remember(KeyDescription description) {
  const auto [position, is_new] =
      known_positions_.try_emplace(detail::key_identity(description.key), known_keys_.size());
  if (is_new) {
    known_keys_.push_back(std::move(description));
    return;
  }
  KeyDescription& known = known_keys_[position->second];
  known.default_value = std::move(description.default_value);  // the one that reject() must name
  if (known.help.empty()) known.help = std::move(description.help);
  if (known.choices.empty()) known.choices = std::move(description.choices);
}

}  // namespace meshpack
