#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include <meshpack/mesh/block_key.hpp>
#include <meshpack/mesh/mesh_spec.hpp>

namespace meshpack::detail {

/// The rows of a table: one for each padded cell, and one for the last face. On a mesh with levels
/// those of the same cells' children follow, and then those of their parents.
int table_rows(const MeshSpec& spec, int axis);

/// What an axis gives to the area of a face across another axis, for a cell of a level.
double area_factor(const MeshSpec& spec, int axis, int normal, int level, std::int64_t cell);

/// The tables of a mesh's blocks, column after column; see axis_columns.hpp. Blocks of one level
/// and place along an axis share theirs, which is made when it is first asked for.
///
/// Beyond an end that is not periodic, a cell is the mirror image of one within, so that a wall
/// sees the same state from both sides, and nothing has a negative size beyond an axis.
class AxisTables {
 public:
  /// It takes over the tables that an `earlier` mesh has used, as far as they are asked for.
  void inherit(const AxisTables& earlier);
  /// It lives as long as this object. Any thread may call it.
  const std::vector<Real>& of(const MeshSpec& spec, int axis, const BlockKey& key) const;

 private:
  using Tables =
      std::map<std::tuple<int, int, std::int64_t>, std::shared_ptr<const std::vector<Real>>>;

  mutable std::mutex mutex_;
  mutable Tables used_;
  Tables inherited_;
};

}  // namespace meshpack::detail
