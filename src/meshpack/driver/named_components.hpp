#pragma once

#include <string>
#include <vector>

#include <meshpack/deck/deck.hpp>
#include <meshpack/driver/declarations.hpp>

// The names by which a deck chooses among a program's variables.

namespace meshpack::detail {

/// What a deck may call one component: its own name, or its variable's if it is the first.
struct NamedComponent {
  std::string name;
  const NamedVariable* variable;
  int component;
};
std::vector<NamedComponent> named_components(const Declarations& program);

/// The choice of just this name, or else the one that differs only in letter case. Rejects `key` if
/// there is none.
const NamedComponent& find_choice(const Deck& deck, const std::string& key,
                                  const std::vector<NamedComponent>& choices,
                                  const std::string& name);

/// The list under an output's `variables`, which may be empty.
std::vector<std::string> read_variable_names(Deck& deck, const std::string& block);

}  // namespace meshpack::detail
