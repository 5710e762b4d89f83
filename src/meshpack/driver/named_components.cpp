#include <algorithm>

#include <fmt/core.h>

#include <meshpack/deck/text.hpp>
#include <meshpack/driver/named_components.hpp>

namespace meshpack::detail {

std::vector<NamedComponent> named_components(const Declarations& program) {
  std::vector<NamedComponent> all;
  for (const NamedVariable& named : program.variables) {
    const Field& field = named.variable.declaration();
    for (int n = field.component_name(0) == field.name() ? 0 : -1; n < field.components(); ++n)
      all.push_back({n < 0 ? field.name() : field.component_name(n), &named, max(n, 0)});
  }
  return all;
}

const NamedComponent& find_choice(const Deck& deck, const std::string& key,
                                  const std::vector<NamedComponent>& choices,
                                  const std::string& name) {
  auto found = std::ranges::find(choices, name, &NamedComponent::name);
  if (found == choices.end()) {
    found = std::ranges::find(choices, lower_case(name),
                              [](const NamedComponent& choice) { return lower_case(choice.name); });
  }
  if (found != choices.end()) return *found;
  std::vector<std::string> known(choices.size());
  std::ranges::transform(choices, known.begin(), &NamedComponent::name);
  deck.reject(key, fmt::format("there is no variable '{}'; choose from {}", excerpt(name),
                               deck_value_text(known)));
}

std::vector<std::string> read_variable_names(Deck& deck, const std::string& block) {
  return deck.get_or<std::vector<std::string>>(
      block + "/variables", {},
      "a list, by default every field; for png one component or variable, and for a histogram one "
      "or two components, by default the first");
}

}  // namespace meshpack::detail
