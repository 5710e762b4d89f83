// A migration locates every particle, exchanges those that change rank, and sorts once. The sort is
// by cell and id, so the order in which particles leave and arrive leaves no trace.
#include <array>
#include <bit>
#include <numeric>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/algorithm/fill.hpp>
#include <meshpack/algorithm/sort.hpp>
#include <meshpack/particle/particle_store.hpp>

namespace meshpack::detail {
namespace {

using Kokkos::Profiling::ScopedRegion;

/// The entries of a tally. A particle whose position is not finite leaves `INT64_MAX - id`.
enum Tally : int { tally_dropped, tally_fault, tally_of_rank_0 };

struct LocateParticles {
  ParticleArrays arrays;
  Locator locator;
  const int* vectors;
  int vector_count;
  int blocks;
  int nowhere;  // the bin after the last cell
  int first;
  int* bins;
  std::int64_t* tally;

  MESHPACK_INLINE int drop() const {
    Kokkos::atomic_add(tally + tally_dropped, std::int64_t{1});
    return nowhere;
  }

  MESHPACK_INLINE int bin_of(std::int64_t n) const {
    const std::int64_t id = arrays.integer(0, n);
    Vec<3> x{arrays.real(0, n), arrays.real(1, n), arrays.real(2, n)};
    if (id < 0) return drop();
    if (!Kokkos::isfinite(x[0]) || !Kokkos::isfinite(x[1]) || !Kokkos::isfinite(x[2])) {
      Kokkos::atomic_max(tally + tally_fault, std::int64_t{INT64_MAX - id});
      return nowhere;
    }
    bool turns = false;
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real before = x[axis];
      if (turns) x[axis] += half_turn;
      const DomainAxis::Fate fate = locator.axes[axis].confine(x[axis]);
      if (fate.lost) return drop();
      if (x[axis] != before) arrays.real(axis, n) = x[axis];
      for (int v = 0; v < vector_count && fate.mirrored != turns; ++v)
        arrays.real(vectors[v] + axis, n) *= -1;
      turns = fate.turned;
    }
    const Cell cell = locator.find(x);
    const int block = cell.block - locator.first_id;
    if (block >= 0 && block < blocks)
      return CellNumbers{locator.shape.interior()}(Cell{block, cell.index});
    const int owner = locator.owner(cell.block);
    Kokkos::atomic_add(tally + tally_of_rank_0 + owner, std::int64_t{1});
    return ~owner;
  }

  MESHPACK_INLINE void operator()(std::int64_t n) const { bins[first + n] = bin_of(first + n); }
};

struct PackLeavers {
  ParticleArrays arrays;
  const int* bins;
  std::int64_t* next_record;  // of each rank
  std::int64_t* records;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    if (bins[n] >= 0) return;
    const std::int64_t record = Kokkos::atomic_fetch_add(next_record + ~bins[n], std::int64_t{1});
    std::int64_t* word = records + record * arrays.columns();
    for (int column = 0; column < arrays.real_columns; ++column)
      *word++ = Kokkos::bit_cast<std::int64_t>(double{arrays.real(column, n)});
    for (int column = 0; column < arrays.integer_columns; ++column)
      *word++ = arrays.integer(column, n);
  }
};

struct UnpackArrivals {
  ParticleArrays arrays;
  int first;
  const std::int64_t* records;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const std::int64_t* word = records + n * arrays.columns();
    for (int column = 0; column < arrays.real_columns; ++column)
      arrays.real(column, first + n) = static_cast<Real>(Kokkos::bit_cast<double>(*word++));
    for (int column = 0; column < arrays.integer_columns; ++column)
      arrays.integer(column, first + n) = *word++;
  }
};

/// A key is the lowest `id_bits` of the id, below the bin if `bins` is given.
struct MakeSortKeys {
  std::uint64_t* keys;
  int* order;
  bool continues;  // from the order of an earlier sort
  const int* bins;
  int nowhere;
  const std::int64_t* ids;
  int id_bits;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const int source = continues ? order[n] : static_cast<int>(n);
    const std::uint64_t bin = !bins ? 0 : bins[source] < 0 ? nowhere : bins[source];
    keys[n] = bin << id_bits | (ids[source] & ((std::uint64_t{1} << id_bits) - 1));
    order[n] = source;
  }
};

struct ReorderParticles {
  ParticleArrays to, from;
  const int* order;
  const std::uint64_t* keys;
  int id_bits;
  int* cells;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const int source = order[n];
    // The columns that every set has are read together, so that their latencies overlap.
    const Vec<3> x{from.real(0, source), from.real(1, source), from.real(2, source)};
    const std::int64_t id = from.integer(0, source);
    cells[n] = static_cast<int>(keys[n] >> id_bits);
    MESHPACK_UNROLL
    for (int axis = 0; axis < 3; ++axis) to.real(axis, n) = x[axis];
    to.integer(0, n) = id;
    for (int column = 3; column < to.real_columns; ++column)
      to.real(column, n) = from.real(column, source);
    for (int column = 1; column < to.integer_columns; ++column)
      to.integer(column, n) = from.integer(column, source);
  }
};

struct FindBlockStarts {
  const int* cells;
  int count;
  int cells_per_block;
  int* starts;

  MESHPACK_INLINE void operator()(std::int64_t block) const {
    starts[block] = count_below(cells, count, static_cast<int>(block) * cells_per_block);
  }
};

/// The half of a view that does not start at `half`.
template <class T>
T* other_half(const DeviceView<T*>& view, const T* half) {
  return view.data() + (half == view.data() ? view.size() / 2 : 0);
}

}  // namespace

void ParticleStore::admit(const Stream& stream, const Newborn& newborn) {
  const Mesh& mesh = fields_.mesh();
  const Communicator& ranks = mesh.communicator();
  const int count = size_ + newborn.count;
  const std::size_t entries = tally_of_rank_0 + ranks.size();
  stream.wait_for(sorted_);
  ranks.agree([&] {
    const ScopedRegion region("meshpack::locate particles");
    grow_to(stream, tally_, "particle tally", entries);
    grow_to(stream, tally_on_host_, "particle tally on the host", entries);
    meshpack::fill(stream, tally_, 0);
    locate(stream, 0, count);
    copy_bytes(stream, tally_on_host_.data(), tally_.data(), entries * sizeof(std::int64_t));
    stream.wait();
    if (tally_on_host_[tally_fault] == 0) return;
    throw Error(fmt::format("particle {} of '{}' has a position that is NaN or infinite",
                            INT64_MAX - tally_on_host_[tally_fault], name_));
  });

  const std::span<const std::int64_t> leaving(&tally_on_host_[tally_of_rank_0], ranks.size());
  const std::int64_t gone =
      std::reduce(leaving.begin(), leaving.end(), tally_on_host_[tally_dropped]);
  const std::size_t record_bytes = arrays_.columns() * sizeof(std::int64_t);
  std::vector<Transport::Message> sends;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (leaving[rank] > 0) sends.push_back({rank, leaving[rank] * record_bytes});
  }
  const std::vector<Transport::Message> receives = Transport::announce(network_.ranks(), sends);
  std::int64_t arriving = 0;
  for (const Transport::Message& message : receives)
    arriving += static_cast<std::int64_t>(message.bytes / record_bytes);
  DeviceView<int*> block_starts = block_starts_;
  Transport::connect(ranks, {&transport_}, [&] {
    reserve(stream, count + arriving, count);
    transport_.reserve(stream, sends, receives);
    grow_to(stream, block_starts, "first particles of blocks", mesh.blocks() + 1);
  });
  block_starts_ = block_starts;

  if (!transport_.idle()) {
    exchange(stream, count, receives);
    locate(stream, count, static_cast<int>(arriving));
  }

  next_id_ += newborn.on_all_ranks;
  size_ = static_cast<int>(count + arriving - gone);
  sort(stream, static_cast<int>(count + arriving));
  sorted_.record(stream);
  mesh_ = mesh;
  touched_ = false;
  ++*revision_;
}

void ParticleStore::locate(const Stream& stream, int first, int count) {
  const Mesh& mesh = fields_.mesh();
  const int cells = count_cells(mesh.block_shape().interior());
  if (count == 0) return;
  if (vectors_on_device_.size() != vectors_.size()) vectors_on_device_.assign(stream, vectors_);
  launch(stream, "meshpack::locate particles", count,
         LocateParticles{arrays_, locator_.locator(stream, fields_), vectors_on_device_.device(),
                         static_cast<int>(vectors_.size()), mesh.blocks(), cells, first,
                         memory_.bins.data(), tally_.data()});
}

void ParticleStore::exchange(const Stream& stream, int count,
                             std::span<const Transport::Message> arrivals) {
  const ScopedRegion region("meshpack::exchange particles");
  std::int64_t* const records = tally_.data() + tally_of_rank_0;
  scan_array<false>(stream, workspace_, records, records, network_.ranks().size());
  launch(stream, "meshpack::pack particles", count,
         PackLeavers{arrays_, memory_.bins.data(), records,
                     reinterpret_cast<std::int64_t*>(transport_.begin(stream))});
  transport_.send(stream);
  transport_.finish(stream, [&](int n, const std::byte* bytes) {
    const auto* const words = reinterpret_cast<const std::int64_t*>(bytes);
    const auto arriving = static_cast<int>(arrivals[n].bytes / sizeof(*words) / arrays_.columns());
    launch(stream, "meshpack::unpack particles", arriving, UnpackArrivals{arrays_, count, words});
    count += arriving;
  });
}

void ParticleStore::sort(const Stream& stream, int count) {
  const Box interior = fields_.mesh().block_shape().interior();
  const int nowhere = count_cells(interior);
  const auto bin_bits = static_cast<int>(std::bit_width<std::uint32_t>(nowhere));
  auto id_bits = static_cast<int>(std::bit_width<std::uint64_t>(next_id_));
  std::array keys{memory_.keys.data(), other_half(memory_.keys, memory_.keys.data())};
  std::array order{memory_.order.data(), other_half(memory_.order, memory_.order.data())};
  const auto sort_by = [&](bool continues, const int* bins, int bits) {
    const ScopedRegion region("meshpack::sort particles");
    launch(stream, "meshpack::make particle keys", count,
           MakeSortKeys{keys[0], order[0], continues, bins, nowhere, arrays_.integers, id_bits});
    sort_low_bits(stream, workspace_, keys, order, count, bits);
  };
  const bool needs_two_sorts = bin_bits + id_bits > 64;
  if (needs_two_sorts) {
    sort_by(false, nullptr, id_bits);
    id_bits = 0;
  }
  sort_by(needs_two_sorts, memory_.bins.data(), bin_bits + id_bits);

  const ScopedRegion region("meshpack::reorder particles");
  const ParticleArrays unsorted = arrays_;
  arrays_.reals = other_half(memory_.reals, unsorted.reals);
  arrays_.integers = other_half(memory_.integers, unsorted.integers);
  launch(stream, "meshpack::reorder particles", size_,
         ReorderParticles{arrays_, unsorted, order[0], keys[0], id_bits, memory_.cells.data()});
  launch(stream, "meshpack::find particles of blocks", fields_.mesh().blocks() + 1,
         FindBlockStarts{memory_.cells.data(), size_, interior.size(), block_starts_.data()});
}

}  // namespace meshpack::detail
