#include <cmath>
#include <map>

#include <fmt/core.h>

#include <meshpack/analysis/kinds.hpp>
#include <meshpack/comm/placement.hpp>
#include <meshpack/driver/own_schemes.hpp>
#include <meshpack/driver/reports.hpp>
#include <meshpack/exec/host_memory.hpp>
#include <meshpack/file/file_contents.hpp>
#include <meshpack/picture/samples.hpp>
#include <meshpack/solver/registers.hpp>

namespace meshpack::detail {
namespace {

constexpr double mebibyte = 1 << 20;

/// What the fields and their packs take on one block, the solvers' stages among them. A sparse
/// field counts as empty.
double field_bytes_per_block(const Settings& settings, const Declarations& program) {
  std::vector<Field> fields = registers_of_equations(program, settings);
  std::ranges::copy(program.fields, std::back_inserter(fields));
  for (const Evolution& evolution : program.evolutions) {
    const Registers registers(evolution.field, settings.solver_options(evolution.scheme),
                              evolution.kernels->traits());
    std::ranges::copy(registers.scratch(), std::back_inserter(fields));
    if (registers.edges) fields.push_back(*registers.edges);
  }
  const BlockShape shape = settings.mesh.spec.block_shape();
  double bytes = 0;
  for (const Field& field : fields) {
    const double values = field.storage(internal, shape).size();
    const double per_component =
        sizeof(Pack::Block) + (field.has(Property::sparse) ? 0 : values * sizeof(Real));
    bytes += field.components() * per_component + 7 * sizeof(NeighborhoodEntry);
  }
  return bytes;
}

/// That of a reduced output, or of a picture that shows a projection.
std::optional<Analysis> analysis_of(const OutputSettings& output, const MeshSpec& spec) {
  if (output.picture && output.picture->projection) return projection_of(*output.picture, spec);
  return output.analysis;
}

/// What a user can do to make an output's analysis take less memory.
std::string remedy_for(const OutputSettings& output, const Analysis& analysis) {
  if (output.picture) return fmt::format("switch off {}/projection", output.block);
  const bool is_image =
      std::holds_alternative<Slice>(analysis) || std::holds_alternative<Projection>(analysis);
  return fmt::format("lower {}/{}", output.block, is_image ? "level" : "bins");
}

/// Collective. `sharers` ranks share the `room` that the fields leave on a device.
void check_reduced_memory(const Communicator& ranks, const Settings& settings, int sharers,
                          double room) {
  const MeshSpec& spec = settings.mesh.spec;
  const auto analyzes = [&](const auto& output) { return analysis_of(output, spec).has_value(); };
  if (std::ranges::none_of(settings.outputs, analyzes)) return;
  const int neighbors = ranks.node().size();
  ranks.agree([&] {
    for (const OutputSettings& output : settings.outputs) {
      const std::optional<Analysis> analysis = analysis_of(output, spec);
      if (!analysis) continue;
      const Demand demand = checked_demand(*analysis, spec);
      try {
        check_room(demand, sharers, room);
        check_room(demand, neighbors, static_cast<double>(host_memory_bytes()));
      } catch (const InputError& error) {
        throw InputError(
            fmt::format("{}: {}; {}", output.block, error.what(), remedy_for(output, *analysis)));
      }
    }
  });
}

}  // namespace

std::string build_text() {
  return fmt::format(
      "meshpack {}\nKokkos {}.{}.{} on {}\nMPI: {}\nHDF5: {}\nReal: {} bytes\ncompiler: {}\n",
      MESHPACK_VERSION, KOKKOS_VERSION_MAJOR, KOKKOS_VERSION_MINOR, KOKKOS_VERSION_PATCH,
      ExecutionSpace::name(), MESHPACK_HAS_MPI ? "yes" : "no", hdf5_kind(), sizeof(Real),
      __VERSION__);
}

std::string plan_text(const Settings& settings, const Declarations& program, const BlockTree& tree,
                      int ranks) {
  const MeshSpec& spec = settings.mesh.spec;
  const Index3 block = spec.block_shape().cells;
  std::string text =
      fmt::format("mesh: {} x {} x {} root cells, in {} blocks of {} x {} x {}\n", spec.cells[0],
                  spec.cells[1], spec.cells[2], tree.size(), block[0], block[1], block[2]);
  for (int level = 0; level <= tree.finest_level(); ++level) {
    if (tree.blocks_on(level) > 0)
      text += fmt::format("  level {}: {} blocks\n", level, tree.blocks_on(level));
  }
  if (settings.mesh.adaptive) text += "  adaptive refinement will add to these\n";

  const int most = (tree.size() - 1) / ranks + 1;
  text += fmt::format("partition: {} ranks with {} to {} blocks each\n", ranks, tree.size() / ranks,
                      most);
  if (ranks <= 32) {
    const Partition partition(tree.size(), ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      text += fmt::format("  rank {}: {} blocks, from id {}\n", rank, partition.count(rank),
                          partition.first(rank));
    }
  }
  return text +
         fmt::format(
             "memory per rank: {:.1f} MiB of fields, and {:.1f} MiB for the list of all blocks\n",
             most * field_bytes_per_block(settings, program) / mebibyte,
             static_cast<double>(tree.bytes()) / mebibyte);
}

void check_memory(const Communicator& ranks, const Settings& settings,
                  const Declarations& program) {
  const int sharers = ranks_sharing_device(ranks);
  const double blocks = fewest_blocks(settings.mesh.spec);
  const double needed = min(sharers * std::ceil(blocks / ranks.size()), blocks) *
                        field_bytes_per_block(settings, program);
  const auto available = static_cast<double>(device_memory_bytes());
  ranks.agree([&] {
    if (needed <= available) return;
    throw InputError(fmt::format(
        "this mesh needs {:.3g} GiB of memory on each {}, where this job has {:.3g} GiB; use fewer "
        "cells or more machines",
        needed / mebibyte / 1024, device_is_host ? "node" : "device", available / mebibyte / 1024));
  });
  check_reduced_memory(ranks, settings, sharers, available - needed);
}

}  // namespace meshpack::detail
