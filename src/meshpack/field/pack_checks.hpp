#pragma once

#include <meshpack/core/checks.hpp>
#include <meshpack/field/cell.hpp>
#include <meshpack/field/ghost_marks.hpp>
#include <meshpack/mesh/block_shape.hpp>

// The checks behind a pack's accessors. Each takes the pack's records, and passes if it has none.

namespace meshpack::detail {

/// What the checks know of one variable of a pack. It is on the device.
struct VariableRecord {
  const char* field;
  int component;
  const int* fluxes_shared;  ///< whether the field's ghosts hold fluxes

  // These are the same for all variables.
  const DeviceView<Real***>* table;
  int variables;
  int blocks;  ///< all of the rank's, in a partition too
  int first_id;
  Index3 extent;
};

enum class Access { read, write, either };

/// `first_id` is that of the rank's block 0.
MESHPACK_CHECK void fail_at(const char* problem, const char* field, int component, int first_id,
                            const Cell& cell) {
  fail_check("meshpack: field '%s', component %d, block %d (id %d), index (%d, %d, %d): %s\n",
             field, component, cell.block, first_id + cell.block, cell.index[0], cell.index[1],
             cell.index[2], problem);
}

MESHPACK_INLINE void fail_at(const char* problem, const VariableRecord& record, const Cell& cell) {
  fail_at(problem, record.field, record.component, record.first_id, cell);
}

MESHPACK_CHECK void check_variable(const VariableRecord* records, int block, int variable) {
  if (!records) return;
  const int variables = records->variables;
  if (block >= 0 && block < records->blocks && variable >= 0 && variable < variables) return;
  fail_check(
      "meshpack: field '%s', variable %d, block %d: out of range; the pack has %d variables on %d "
      "blocks\n",
      records[min(max(variable, 0), variables - 1)].field, variable, block, variables,
      records->blocks);
}

MESHPACK_INLINE void check_index(const VariableRecord* records, const Cell& cell, int variable) {
  const int variables = records->variables;
  const Index3& extent = records->extent;
  if (cell.block >= 0 && cell.block < records->blocks && variable >= 0 && variable < variables &&
      Box{{}, extent}.contains(cell.index))
    return;
  fail_check(
      "meshpack: field '%s', variable %d, block %d, index (%d, %d, %d): out of range; the pack has "
      "%d variables on %d blocks of (%d, %d, %d) values\n",
      records[min(max(variable, 0), variables - 1)].field, variable, cell.block, cell.index[0],
      cell.index[1], cell.index[2], variables, records->blocks, extent[0], extent[1], extent[2]);
}

MESHPACK_INLINE const char* unfilled_ghost_text() {
  return "read of a ghost that was never filled";
}

MESHPACK_INLINE void check_filled(const VariableRecord& record, const Cell& cell,
                                  const Real* value) {
  if (has_mark(value, GhostMark::unfilled) || has_mark(value, GhostMark::accessed))
    fail_at(unfilled_ghost_text(), record, cell);
}

MESHPACK_CHECK void check_element(const VariableRecord* records, Cell cell, int variable,
                                  Access access) {
  if (!records) return;
  check_index(records, cell, variable);
  Real* const first = records->table[cell.block * records->variables + variable].data();
  if (!first) return fail_at("the sparse field has no storage here", records[variable], cell);
  const Index3& extent = records->extent;
  Real* const value = first + dot(cell.index, {1, extent[0], extent[0] * extent[1]});
  if (access == Access::read) check_filled(records[variable], cell, value);
  if (access == Access::either && has_mark(value, GhostMark::unfilled)) {
    // Other threads may be adding to it atomically.
    Kokkos::atomic_compare_exchange(value, mark_at(value, GhostMark::unfilled),
                                    mark_at(value, GhostMark::accessed));
  }
}

/// Whether a neighbourhood pack has this cell.
MESHPACK_CHECK void check_reach(const VariableRecord* records, Cell cell, const BlockShape& shape,
                                Reach reach) {
  if (!records) return;
  check_index(records, cell, 0);
  const Box interior = shape.interior();
  int crossed = 0;
  for (int axis = 0; axis < 3; ++axis)
    crossed += cell.index[axis] < interior.lower[axis] || cell.index[axis] >= interior.upper[axis];
  if (crossed > 1 && reach == Reach::faces) {
    fail_at("diagonal read through a neighbourhood pack of Reach::faces; ask for Reach::all",
            *records, cell);
  }
}

/// Whether `count` components of that cell from `first` on exist, and were filled.
MESHPACK_CHECK void check_components(const VariableRecord* records, Cell cell, int first, int count,
                                     const Real* address, std::ptrdiff_t stride) {
  for (int component = first; records && component < first + count; ++component) {
    check_index(records, cell, component);
    check_filled(records[component], cell, address + component * stride);
  }
}

MESHPACK_CHECK void check_fluxes_shared(const VariableRecord* records, Cell cell) {
  if (!records || *records->fluxes_shared != 0) return;
  fail_at("corrected_flux without share_fluxes since this field's last fill or remesh", *records,
          cell);
}

/// One variable on one block, as a checked file gets it from a pack.
class CheckedBlock : public DeviceView<Real***> {
 public:
  MESHPACK_INLINE CheckedBlock(const DeviceView<Real***>& view, const VariableRecord* records,
                               int block, int variable)
      : DeviceView<Real***>(view), records_(records), block_(block), variable_(variable) {}

  MESHPACK_INLINE Real& operator()(int k, int j, int i) const {
    check_element(records_, {block_, {i, j, k}}, variable_, Access::either);
    return DeviceView<Real***>::operator()(k, j, i);
  }

 private:
  const VariableRecord* records_;
  int block_;
  int variable_;
};

}  // namespace meshpack::detail
