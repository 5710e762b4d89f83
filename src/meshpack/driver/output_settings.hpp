#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/analysis/reduced.hpp>
#include <meshpack/deck/deck.hpp>
#include <meshpack/driver/declarations.hpp>
#include <meshpack/picture/picture.hpp>

// The deck's keys for one output. Every error names its key.

namespace meshpack::detail {

struct OutputSettings {
  enum class Kind { snapshot, history, checkpoint, picture, reduced };

  Kind kind;
  std::string id;  ///< the second part of its files' names
  double dt = -1;  ///< exactly one of these two is not negative
  std::int64_t dn = -1;
  std::string block{};  ///< of the deck
  std::vector<Variable> variables{};
  std::vector<BlockField> block_fields{};
  bool single_precision = false;
  bool xdmf = true;
  bool repair_columns = false;
  bool chose_repair_columns = false;
  int compression_level = 0;
  std::optional<Picture> picture{};
  std::optional<Analysis> analysis{};

  const char* extension() const;
};

/// Nothing if the output is switched off.
std::optional<OutputSettings> read_output(Deck& deck, const std::string& block,
                                          const Declarations& program, int max_level,
                                          std::vector<std::string>& warnings);

/// A part of a file's name, which must not lead out of the output folder or break an XDMF path.
std::string read_file_name_part(Deck& deck, const std::string& key, const std::string& fallback,
                                const char* help);

}  // namespace meshpack::detail
