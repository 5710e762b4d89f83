#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/deck/names.hpp>
#include <meshpack/driver/own_flags.hpp>

namespace meshpack::detail {
namespace {

constexpr const char* saved_flags = "meshpack:flags";

}  // namespace

void OwnFlags::add(const std::string& name, const std::optional<std::string>& value) {
  if (!given_.try_emplace(name, value).second)
    throw InputError(fmt::format("{} is given more than once", name));
}

void OwnFlags::read(const std::string& name, bool is_switch, const std::string& fallback,
                    std::string_view help, const std::function<void(std::string_view)>& parse) {
  if (!name.starts_with("--") || name.size() == 2 || name.find('=') != std::string::npos ||
      name == "--help" || name == "--strict" || name.starts_with("--kokkos-")) {
    throw Error(fmt::format(
        "a program's own flag is --NAME, and none of the driver's; '{}' will not do", name));
  }
  help_[name] = fmt::format("  {:<11}  {}{}\n", is_switch ? name : name + " VALUE", help,
                            is_switch || fallback.empty() ? "" : " (default: " + fallback + ")");
  const auto found = given_.find(name);
  if (found == given_.end()) return;
  if (!found->second && !is_switch) throw InputError(fmt::format("write {}=VALUE", name));
  const std::string text = found->second.value_or("true");
  try {
    parse(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} {}: {}", name, text, error.what()));
  }
}

void OwnFlags::refuse_unknown() const {
  for (const auto& [name, value] : given_) {
    if (help_.contains(name)) continue;
    std::string hint = "-h lists the flags";
    for (const auto& [known, line] : help_) {
      if (typo_distance(name, known)) hint = "did you mean " + known + "?";
    }
    throw InputError(fmt::format("unknown flag '{}'; {}", name, hint));
  }
}

std::string OwnFlags::text() const {
  std::string words;
  for (const auto& [name, value] : given_) words += " " + name + (value ? "=" + *value : "");
  return words;
}

void OwnFlags::save(SavedState& state) const {
  if (!given_.empty()) state.set(saved_flags, text());
}

std::optional<std::string> OwnFlags::difference_from(const SavedState& state) const {
  const std::string saved = state.has(saved_flags) ? state.get<std::string>(saved_flags) : "";
  if (saved == text()) return {};
  return fmt::format("of the program's own flags, the checkpoint's run had{}, and this one has{}",
                     saved.empty() ? " none" : saved, given_.empty() ? " none" : text());
}

std::string OwnFlags::help() const {
  std::string lines;
  for (const auto& [name, line] : help_) lines += line;
  return lines;
}

}  // namespace meshpack::detail
