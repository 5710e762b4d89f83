#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <meshpack/field/fields.hpp>
#include <meshpack/file/saved_state.hpp>

namespace meshpack {
namespace detail {
class FileReader;
}

class ParticleSet;

/// What a checkpoint holds beside the mesh and the fields, and how. Rank 0's values are saved.
struct Checkpoint {
  double time = 0;
  double dt = 0;
  std::int64_t cycle = 0;
  std::string deck{};
  std::map<std::string, double> parameters{};
  SavedState state{};
  /// These three are as in a Snapshot, and are not read back.
  std::vector<ParticleSet*> particles{};
  int compression_level = 0;
  bool collective = true;
};

/// Writes a .rhdf file with the mesh, the block fields, and every field that is not derived or
/// scratch, without ghost cells; see docs/restart.md. It appears under its name only when it is
/// whole and on the disk. Collective, and waits for the device; if it fails, all ranks throw.
void write_checkpoint(const Stream& stream, Fields& fields, const Checkpoint& checkpoint,
                      const std::filesystem::path& path);

/// An open checkpoint, from any count of ranks and any device. Copies share the file. Every call
/// but `contents`, `spec`, `keys`, `block_fields` and `species` is collective. If the file is
/// truncated, corrupted, foreign or too new, or does not fit the request, all ranks throw an
/// InputError with its name and the cause.
class CheckpointReader {
 public:
  /// Reads all but the fields and particles. It does not need Kokkos to be running.
  CheckpointReader(const Communicator& ranks, const std::filesystem::path& path);

  const Checkpoint& contents() const { return contents_; }
  /// The description of the saved mesh, and its blocks in curve order. Of a spacing function it has
  /// only an approximation, which `mesh` refuses: put the function itself in its place.
  const MeshSpec& spec() const { return spec_; }
  std::span<const BlockKey> keys() const { return keys_; }

  /// The saved mesh, dealt out evenly to the ranks.
  Mesh mesh() const { return mesh(spec_); }
  /// The saved blocks under another description, which may differ in its boundaries, ghost layers
  /// and regions, and in `max_level` so long as the blocks stay within it.
  Mesh mesh(const MeshSpec& spec) const;

  /// Sets each field that is not derived or scratch from the saved one of its name, and gives
  /// sparse fields their saved storage. `fields` must have the saved blocks, in any partition.
  /// It sets the block fields that were saved too, and the others keep their values.
  /// Ghost cells then need filling. Waits for the device. After an error the values are
  /// meaningless.
  void read_fields(const Stream& stream, Fields& fields) const;

  /// The names of the saved block fields.
  std::vector<std::string> block_fields() const;

  /// The names of the saved particle sets.
  std::vector<std::string> species() const;
  /// Replaces a set's particles, and the next id that it gives out, by the saved ones of its name.
  /// Each of its attributes must have been saved. After an error the set may be empty.
  void read_particles(const Stream& stream, ParticleSet& set) const;

  /// Checks that these fields could be read, and every checksum, without storing any of them.
  void verify(std::span<const Field> fields = {},
              std::span<const BlockField> block_fields = {}) const;

 private:
  void check_field(const Field& field) const;
  void check_field(const BlockField& field) const;

  std::shared_ptr<const detail::FileReader> file_;
  Checkpoint contents_;
  MeshSpec spec_;
  std::vector<BlockKey> keys_;
};

}  // namespace meshpack
