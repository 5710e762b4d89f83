#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/comm/transport.hpp>
#include <meshpack/exec/device_name.hpp>
#include <meshpack/exec/memory_pool.hpp>
#include <meshpack/field/fields.hpp>
#include <meshpack/particle/locator.hpp>

namespace meshpack::detail {

/// Particles on their way into a store, with their ids, and zero in every other column.
struct Newborn {
  ParticleArrays arrays;
  int first;  ///< their place in the arrays
  int count;
  std::int64_t on_lower_ranks;
  std::int64_t on_all_ranks;
};

/// New particles for each of some numbered cells, in the order of the numbers.
struct Litters {
  Newborn newborn;
  const std::int64_t* ends;  ///< how many the cells up to and including each one have
  int cells;

  MESHPACK_INLINE int cell_of(std::int64_t n) const { return count_below(ends, cells, n + 1); }
  MESHPACK_INLINE int first_of(int cell) const {
    return cell > 0 ? static_cast<int>(ends[cell - 1]) : 0;
  }
};

/// The arrays of a set of particles on this rank, in the order of cells and ids. It knows columns,
/// and no names of attributes. Calls that take a stream are collective unless they are const, and
/// are ordered after the store's earlier work. When one throws, all ranks do, and nothing is lost.
class ParticleStore {
 public:
  /// Collective.
  ParticleStore(Fields& fields, std::string name, const ParticleColumns& columns,
                const ExchangeOptions& options);
  ~ParticleStore() { ++*revision_; }
  ParticleStore(const ParticleStore&) = delete;
  ParticleStore& operator=(const ParticleStore&) = delete;

  /// This rank's even share of a count that all ranks give. Collective.
  std::int64_t share_of(std::int64_t count) const;
  /// Makes room for this rank's new particles, whose ids follow those of lower ranks. They belong
  /// to the store once the caller has filled them in and called `admit`.
  Newborn conceive(const Stream& stream, std::int64_t count);
  /// Device memory for a count of new particles in each cell of a region of each block...
  std::int64_t* litter_sizes(const Stream& stream, const Box& region);
  /// ...and `conceive` for those counts. Waits for the stream.
  Litters conceive_litters(const Stream& stream);
  /// Migrates, with the new particles.
  void admit(const Stream& stream, const Newborn& newborn);

  /// Applies the boundaries, drops removed particles, sends the rest to their owners on the present
  /// mesh, and sorts them. It waits for what the stream held before, and not for the sort.
  void migrate(const Stream& stream) { admit(stream, {}); }
  /// Migrates if the mesh has changed, or any rank has called `touch` since the last time.
  void settle(const Stream& stream);
  void touch() { touched_ = true; }
  bool on_present_mesh() const { return mesh_ == fields_.mesh(); }
  /// Forgets this rank's particles and ids. It must migrate before its next use.
  void clear();

  ParticlePack pack(const Stream& stream) const;
  /// How many particles each block has. Waits for the stream.
  std::vector<int> counts(const Stream& stream) const;
  const ParticleArrays& arrays() const { return arrays_; }
  int size() const { return size_; }
  /// Above every id that has been given out, on any rank.
  std::int64_t next_id() const { return next_id_; }
  void set_next_id(std::int64_t id) { next_id_ = id; }
  Fields& fields() const { return fields_; }
  const std::string& name() const { return name_; }
  const ExchangeOptions& options() const { return options_; }

 private:
  /// All that has an entry for each particle.
  struct Memory {
    DeviceView<Real*> reals;  // twice the columns: a sort moves from one half to the other
    DeviceView<std::int64_t*> integers;
    DeviceView<int*> cells;
    DeviceView<int*> bins;  // the cells to be; or a rank with its bits inverted
    DeviceView<std::uint64_t*> keys;
    DeviceView<int*> order;
  };

  /// Keeps the first `used` entries. Not collective.
  void reserve(const Stream& stream, std::int64_t size, int used);
  int count_cells(const Box& region) const;
  void locate(const Stream& stream, int first, int count);
  /// Sends the leavers among the first `count`, and puts the arrivals after those.
  void exchange(const Stream& stream, int count, std::span<const Transport::Message> arrivals);
  /// Keeps the first `size_` of `count`.
  void sort(const Stream& stream, int count);

  Fields& fields_;
  std::string name_;
  ExchangeOptions options_;
  DeviceName name_for_checks_;
  std::optional<Mesh> mesh_;  // of the last migration
  std::shared_ptr<std::uint64_t> revision_ = std::make_shared<std::uint64_t>(0);
  int size_ = 0;
  std::int64_t next_id_ = 0;
  bool touched_ = false;
  Event sorted_;

  Memory memory_;
  ParticleArrays arrays_;
  DeviceView<int*> block_starts_;
  std::vector<int> vectors_;
  Table<int> vectors_on_device_{"particle vectors"};

  DeviceView<std::int64_t*> litters_;
  int litter_cells_ = 0;
  DeviceView<std::int64_t*> tally_;
  PinnedView<std::int64_t*> tally_on_host_;
  LocatorTables locator_;
  Network network_;
  Transport transport_{network_};
  MemoryPool workspace_;
};

}  // namespace meshpack::detail
