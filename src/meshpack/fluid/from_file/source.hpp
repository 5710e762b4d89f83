#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/file.hpp>
#include <meshpack/fluid/from_file/patch.hpp>

namespace meshpack::fluid::detail::from_file {

/// Where one quantity lies in a file.
struct Column {
  std::string dataset;
  std::string label;      ///< for messages
  std::vector<int> axes;  ///< of the mesh, for each of the dataset's last axes
  int component = -1;     ///< in a snapshot, whose first axes are the block and this
};

/// A BlockKey that a map can order.
using Node = std::array<std::int64_t, 4>;
inline Node node_of(const BlockKey& key) {
  return {key.level, key.position[0], key.position[1], key.position[2]};
}

/// A file as a tree of blocks, on the run's levels. Plain arrays are one block. Nothing here is
/// collective.
struct Source {
  /// Stands for a block's number where the file is finer.
  static constexpr int split = -1;

  /// Refuses a file whose names, types or shapes do not suit the gas and the domain.
  Source(const std::filesystem::path& its_path, const Layout& its_layout, const MeshSpec& domain,
         Real gamma);

  [[noreturn]] void refuse(const std::string& cause) const;
  void refuse_unless_magnetized(const std::string& label) const;
  /// Refuses a scalar that the gas lacks.
  void check_scalar(const std::string& label, int number) const;

  /// Part of a block, just as the file has it.
  Patch read(int block, const Index3& first, const Index3& extent) const;
  /// One quantity of that, with x1 fastest.
  std::vector<double> read(const Column& column, int block, const Index3& first,
                           const Index3& extent) const;
  /// "at [K, J, I], near (X, Y, Z)", for a message.
  std::string place(const Column& column, int block, const Index3& index) const;

  std::filesystem::path path;
  ArrayFile file;
  Layout layout;
  Grid grid;

  int root_level = 0;
  Index3 block_cells{};
  std::vector<BlockKey> blocks;
  std::map<Node, int> nodes;  ///< a block's number, or `split`

  bool conserved = false;  ///< or else it has primitives and fractions
  /// For each component of `cons`. The magnetic field is here only if the file lacks its faces.
  std::vector<std::optional<Column>> cells;
  std::array<std::optional<Column>, 3> faces;
  Vec<3> uniform_field{};  ///< on the faces that have no column
};

// These fill in the blocks and the columns.
void describe_arrays(Source& source);
void describe_snapshot(Source& source, Real gamma);

/// "[A, B, C]"
std::string shape_text(const std::vector<std::int64_t>& shape);
/// N, if a name is the prefix and then the number N.
std::optional<int> number_after(const std::string& prefix, const std::string& name);

}  // namespace meshpack::fluid::detail::from_file
