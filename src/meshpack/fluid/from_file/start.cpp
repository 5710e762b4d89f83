// The problem `from_file`; see docs/from-file.md.
#include <algorithm>
#include <cctype>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/fluid/from_file/sampler.hpp>

namespace meshpack::fluid::detail {
namespace from_file {
namespace {

bool is_asked_for(const Deck& deck) {
  const char* const key = "job/problem_id";
  if (!deck.has(key)) return false;
  // Asking the deck itself would list the key as required.
  const auto problem = Deck(deck).get<std::string>(key);
  return std::ranges::equal(problem, std::string("from_file"), {},
                            [](unsigned char c) { return std::tolower(c); });
}

Source open_source(const GasState& gas, const std::filesystem::path& path) {
  const Options& options = gas.options;
  return {path,
          {!options.isothermal(), options.magnetized, options.scalars},
          gas.sim.domain(),
          options.gamma};
}

/// The values are checked the first time, which settles `needs_cleaning`. The file and the device's
/// buffers are held only meanwhile.
void set_state(const GasState& gas, const std::filesystem::path& path,
               std::optional<bool>& needs_cleaning) {
  const Kokkos::Profiling::ScopedRegion region("meshpack: start from a file");
  const Communicator& ranks = gas.sim.communicator();
  std::optional<Source> source;
  std::optional<Device> device;
  ranks.agree([&] {
    source = open_source(gas, path);
    device.emplace(gas);
  });
  const Sampler sample{*source, *device};
  if (!needs_cleaning) needs_cleaning = check_values(ranks, sample);

  const Mesh& mesh = gas.sim.fields().mesh();
  ranks.agree([&] {
    for (int block = 0; block < mesh.blocks(); ++block) {
      const BlockKey& key = mesh.key(mesh.first_id() + block);
      device->store(sample(region_of(key, mesh.block_shape().cells)), block);
    }
  });
  if (*needs_cleaning) clean_divergence(gas, source->layout, *device);
}

}  // namespace
}  // namespace from_file

void start_from_file_if_asked(GasState& gas) {
  Deck& deck = gas.sim.deck();
  if (!from_file::is_asked_for(deck)) return;
  const char* const key = "problem/from_file/file";
  const std::filesystem::path path =
      deck.get_path(key, "an HDF5 file of arrays, or a snapshot, with the initial state");
  if (gas.sim.restarted()) return;
  try {
    gas.sim.communicator().agree([&] { from_file::open_source(gas, path); });
  } catch (const InputError& error) {
    deck.reject(key, error.what());
  }

  // Faces and cells pass between levels together, so one action sets all.
  gas.set_curl = {};
  gas.add_to_faces = {};
  gas.set_scalars.clear();
  gas.set_cells = [&gas, path, needs_cleaning = std::optional<bool>()]() mutable {
    from_file::set_state(gas, path, needs_cleaning);
  };
}

}  // namespace meshpack::fluid::detail
