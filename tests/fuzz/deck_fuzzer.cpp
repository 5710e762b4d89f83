// Any bytes are either refused with an InputError, or give a deck that survives being written out
// and whose numbers are those that the C library reads.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <optional>

#include <meshpack/deck/deck.hpp>
#include <meshpack/deck/syntax.hpp>

namespace meshpack {
namespace {

void demand(bool holds, const char* property, std::string_view evidence) {
  if (holds) return;
  std::cerr << "not true: " << property << '\n' << evidence << '\n';
  std::abort();
}

template <class Work>
auto unless_refused(const Work& work) -> std::optional<decltype(work())> {
  try {
    return work();
  } catch (const InputError& error) {
    demand(*error.what() != '\0', "an error has a message", "");
    return {};
  }
}

template <class T>
std::optional<T> read_as(Deck& deck, const std::string& key) {
  return unless_refused([&] { return deck.get<T>(key); });
}

void check_value(Deck& deck, const std::string& key) {
  std::string text = deck.get<std::string>(key);
  const auto real = read_as<double>(deck, key);
  if (real) {
    for (char& letter : text) letter = letter == 'd' || letter == 'D' ? 'e' : letter;
    char* end = nullptr;
    const double expected = std::strtod(text.c_str(), &end);
    const bool plain = text.find_first_not_of("0123456789+-.eE") == std::string::npos;
    demand(std::isfinite(*real), "a number is finite", text);
    demand(!plain || (*end == '\0' && expected == *real), "strtod reads the same number", text);
    demand(read_as<std::vector<double>>(deck, key) == std::vector{*real}, "it is a list", text);
  }
  const auto wide = read_as<std::int64_t>(deck, key);
  const auto narrow = read_as<int>(deck, key);
  demand(!wide || real == static_cast<double>(*wide), "an integer is that number", text);
  demand(!narrow || wide == *narrow, "an int is that integer", text);
  read_as<bool>(deck, key);
  read_as<float>(deck, key);
  read_as<Vec<3>>(deck, key);
  read_as<std::vector<std::string>>(deck, key);
  unless_refused([&] { return deck.choose_name(key, {"outflow", "periodic"}); });
}

void check_deck(Deck deck) {
  const std::string text = deck.text();
  const auto again = unless_refused([&] { return Deck::parse(text, "text").text(); });
  demand(again == text, "a deck's text parses back to itself", text);
  read_as<int>(deck, "parthenon/mesh/nx1");  // so that warnings have a key to suggest
  deck.warnings();
  std::string errors;
  for (const detail::DeckSection& section : detail::parse_deck_sections(text, "text", errors)) {
    for (const detail::DeckAssignment& assignment : section.assignments)
      check_value(deck, section.block + "/" + assignment.key);
  }
}

void check_bytes(std::string_view bytes) {
  if (auto deck = unless_refused([&] { return Deck::parse(bytes, "fuzz"); })) check_deck(*deck);
  const auto overridden = unless_refused([&] {
    Deck deck;
    deck.apply_override(bytes);
    return deck;
  });
  if (overridden) check_deck(*overridden);
}

}  // namespace
}  // namespace meshpack

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  meshpack::check_bytes({reinterpret_cast<const char*>(data), size});
  return 0;
}
