#pragma once

#include <meshpack/deck/deck.hpp>
#include <meshpack/driver/declarations.hpp>

// The deck's keys for the mesh and its refinement. Every error names its key.

namespace meshpack::detail {

/// The cells, block cells and bounds, which do not depend on the program.
MeshSpec read_domain(Deck& deck);

/// A value for a faulty key of the domain that the deck's other keys will not contradict. Empty for
/// any other key.
std::string domain_stand_in(Deck deck, const std::string& key);

struct MeshSettings {
  MeshSpec spec;
  bool adaptive = false;
  bool adapts_on_one_level = false;  ///< which the deck asks for, and which does nothing
  int derefine_count = 0;
  std::vector<Criterion> criteria;  ///< none unless it is adaptive
  int sparse_margin = 0;  ///< how far a value can spread in a step; 0 if no field is sparse
  std::vector<std::string> warnings;
};

MeshSettings read_mesh_settings(Deck& deck, const Declarations& program);

/// Refuses blocks that are thinner. `own_method` is the deck's for the program's Equations.
int sparse_margin(const Deck& deck, const MeshSpec& spec, const Declarations& program,
                  const std::optional<RungeKutta>& own_method);

/// Refuses the keys that contradict a checkpoint's mesh, and makes room for its levels.
void fit_to_saved_mesh(const Deck& deck, const Declarations& program, MeshSettings& settings,
                       const MeshSpec& saved, int finest_level, std::vector<std::string>& warnings);

/// The blocks named `prefix` and a number or other suffix.
std::vector<std::string> numbered_blocks(const Deck& deck, const std::string& prefix);

}  // namespace meshpack::detail
