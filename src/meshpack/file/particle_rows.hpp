#pragma once

#include <string>
#include <vector>

#include <meshpack/file/file_contents.hpp>
#include <meshpack/file/snapshot.hpp>
#include <meshpack/file/value_watch.hpp>
#include <meshpack/particle/particle_set.hpp>

// Moves particles between the device and datasets that have a row for each; see docs/particles.md.

namespace meshpack::detail {

class FileReader;

inline std::string particle_dataset_name(const Species& species, const std::string& attribute) {
  return "Particles/" + species.name() + "/" + attribute;
}

/// The x, y and z of a curved mesh's particles, for XDMF. No attribute can have this name.
inline constexpr const char* cartesian_position = "cartesian-position";

/// Adds the snapshot's sets, which must not change until the file is written. Collective.
void add_particles(FileContents& file, const Stream& stream, const Fields& fields,
                   const Snapshot& snapshot, ValueWatch& watch);
/// Adds that dataset for each of them, after `add_particles`.
void add_cartesian_positions(FileContents& file, const Snapshot& snapshot, Coordinates coordinates);
/// What a checkpoint needs beyond that.
void add_next_id(FileContents& file, ParticleSet& set);

/// The names of the species that a checkpoint holds.
std::vector<std::string> saved_species(const FileReader& file);
/// Replaces a set's particles by a checkpoint's. Collective.
void load_particles(const FileReader& file, const Stream& stream, ParticleSet& set);

}  // namespace meshpack::detail
