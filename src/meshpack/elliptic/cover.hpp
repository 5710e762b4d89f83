#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <meshpack/elliptic/equation.hpp>
#include <meshpack/mesh/mesh.hpp>

// Every level of the multigrid covers the whole domain with patches of one shape: the blocks, the
// nodes of the tree once it is cut at some depth, or at last one patch. A face of a patch has the
// number `2 * axis + side`.

namespace meshpack::detail::mg {

/// What lies across a face. `nothing` passes no flux, and has no value.
enum class Beyond : std::int8_t { same_level, coarser, finer, dirichlet, neumann, nothing };

/// What lies across each face of the domain.
using DomainEnds = std::array<Beyond, 6>;
DomainEnds domain_ends(const MeshSpec& spec, const EllipticEnds& given);

/// The two axes that lie in a face across an axis.
constexpr std::array<int, 2> tangents(int axis) { return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2}; }

/// A rank's patches. Each has the id and the owner of the first block in it.
class Cover {
 public:
  /// The cut at which one patch is left.
  static constexpr int whole = -1;

  struct Side {
    Beyond beyond;
    std::array<int, 4> ids;  ///< of one neighbour, or of the finer ones in curve order
  };
  struct Place {
    int id;
    BlockKey key;
    std::array<Side, 6> sides;
  };

  /// Blocks that are finer than the level `cut` give way to their ancestors, which keeps 2:1.
  Cover(const Mesh& mesh, const DomainEnds& ends, int cut);

  const Mesh& mesh() const { return mesh_; }
  int cut() const { return cut_; }
  std::span<const Place> places() const { return places_; }
  /// A patch's number on this rank, or -1.
  int number(int id) const { return mesh_.owns(id) ? numbers_[id - mesh_.first_id()] : -1; }
  /// Whether patches of this shape have the mesh's own cells.
  bool is_mesh(const Index3& cells) const {
    return cut_ == mesh_.finest_level() && cells == mesh_.block_shape().cells;
  }
  /// How many patches of a level would span an axis.
  std::int64_t across(int axis, int level) const;

 private:
  Side side_of(const Place& place, int face, Beyond end) const;

  Mesh mesh_;
  int cut_;
  Index3 roots_;
  std::vector<Place> places_;
  std::vector<int> numbers_;
};

}  // namespace meshpack::detail::mg
