#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <meshpack/file/variable.hpp>

namespace meshpack {

class ParticleSet;

/// What a snapshot holds beside the mesh, and how.
struct Snapshot {
  std::vector<Variable> variables{};
  std::vector<ParticleSet*> particles{};  ///< they migrate first, if they have to
  double time = 0;
  double dt = 0;
  std::int64_t cycle = 0;
  std::string deck{};
  std::map<std::string, double> parameters{};  ///< those of all ranks are written
  bool single_precision = false;
  int compression_level = 0;  ///< of deflate, from 0 (none) to 9
  /// With a parallel HDF5, each rank writes its own blocks. False sends them through rank 0, as a
  /// serial HDF5 and compression do. The file is the same.
  bool collective = true;
  std::vector<BlockField> block_fields{};  ///< always as float64
  bool xdmf = true;                        ///< whether descriptions for ParaView go beside it
};

/// Writes a .phdf file, and an XDMF description beside it; see docs/output.md. Each appears under
/// its name only when it is whole. Collective, and waits for the device; if it fails, all ranks
/// throw. Like the other writers, it warns of values that are not finite, and of those of an
/// integer field that are not whole.
void write_snapshot(const Stream& stream, Fields& fields, const Snapshot& snapshot,
                    const std::filesystem::path& path);

}  // namespace meshpack
