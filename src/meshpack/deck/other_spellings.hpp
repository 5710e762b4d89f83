// The keys and choices of Athena++, AthenaK and AthenaPK that have another name here. They are only
// named in messages, and never accepted: many differ in meaning too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace meshpack::detail {

/// What stands here for another code's key.
struct Counterpart {
  std::string_view codes;  ///< such as "AthenaK's"
  std::string key;         ///< empty if nothing does; `problem/ID` stands for any problem's block
  std::string_view note;   ///< how it differs, if it does
  std::string_view gate;   ///< if `key` is read only on demand, a key that shows it would be

  /// Whether `key` is the key of this identity.
  bool is(std::string_view identity) const;
  /// "AthenaK's spelling of `name` (note)", or that there is none.
  std::string describe(std::string_view name) const;
};

/// For a key's identity, the likeliest first.
std::vector<Counterpart> counterparts_of(std::string_view identity);

/// A clause that says which of `choices` to take for another code's `word`, or else nothing.
std::string advice_on_choice(std::string_view identity, std::string_view word,
                             const std::vector<std::string>& choices);

}  // namespace meshpack::detail
