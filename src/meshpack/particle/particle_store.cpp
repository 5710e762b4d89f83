// A store's memory and its new particles. Its migration is in migration.cpp.
#include <climits>
#include <numeric>

#include <fmt/core.h>

#include <meshpack/algorithm/scan.hpp>
#include <meshpack/field/field_store.hpp>
#include <meshpack/particle/particle_store.hpp>

namespace meshpack::detail {
namespace {

constexpr std::int64_t most_particles = INT_MAX - 1024;

struct ClearNewborn {
  Newborn newborn;
  std::int64_t first_id;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const ParticleArrays& arrays = newborn.arrays;
    for (int column = 0; column < arrays.real_columns; ++column)
      arrays.real(column, newborn.first + n) = 0;
    for (int column = 0; column < arrays.integer_columns; ++column)
      arrays.integer(column, newborn.first + n) = column == 0 ? first_id + n : 0;
  }
};

}  // namespace

ParticleStore::ParticleStore(Fields& fields, std::string name, const ParticleColumns& columns,
                             const ExchangeOptions& options)
    : fields_(fields),
      name_(std::move(name)),
      options_(options),
      arrays_{.real_columns = columns.reals, .integer_columns = columns.integers},
      vectors_(columns.vectors),
      network_(fields.mesh().communicator(), options) {
  if (checks_requested()) name_for_checks_ = DeviceName(name_);
  arrays_.name = name_for_checks_.get();
}

void ParticleStore::reserve(const Stream& stream, std::int64_t size, int used) {
  if (size <= arrays_.stride) return;
  if (size > most_particles) {
    throw Error(fmt::format("one rank cannot hold {} particles of '{}'; the limit is {}", size,
                            name_, most_particles));
  }
  // Whole cache lines, and room for the counts of ranks to drift.
  const std::int64_t stride = divide_up<std::int64_t>(size + size / (used > 0 ? 4 : 16), 32) * 32;
  const std::string label = "particles " + name_;
  const Memory next{
      allocate<DeviceView<Real*>>(stream, label, 2 * stride * arrays_.real_columns),
      allocate<DeviceView<std::int64_t*>>(stream, label, 2 * stride * arrays_.integer_columns),
      allocate<DeviceView<int*>>(stream, label, stride),
      allocate<DeviceView<int*>>(stream, label, stride),
      allocate<DeviceView<std::uint64_t*>>(stream, label, 2 * stride),
      allocate<DeviceView<int*>>(stream, label, 2 * stride)};
  const auto keep = [&](auto* to, const auto* from, int columns) {
    for (int column = 0; column < columns; ++column)
      copy_bytes(stream, to + column * stride, from + column * arrays_.stride, used * sizeof(*to));
  };
  keep(next.reals.data(), arrays_.reals, arrays_.real_columns);
  keep(next.integers.data(), arrays_.integers, arrays_.integer_columns);
  keep(next.cells.data(), memory_.cells.data(), 1);
  keep(next.bins.data(), memory_.bins.data(), 1);
  stream.wait();
  memory_ = next;
  arrays_.reals = next.reals.data();
  arrays_.integers = next.integers.data();
  arrays_.stride = stride;
  ++*revision_;
}

int ParticleStore::count_cells(const Box& region) const {
  const std::int64_t cells = std::int64_t{fields_.mesh().blocks()} * region.size();
  if (cells >= INT_MAX) {
    throw Error(
        fmt::format("the particles '{}' cannot be sorted into {} cells on one rank", name_, cells));
  }
  return static_cast<int>(cells);
}

std::int64_t ParticleStore::share_of(std::int64_t count) const {
  const Communicator& ranks = fields_.mesh().communicator();
  if (ranks.all_reduce(count, Reduction::min) != ranks.all_reduce(count, Reduction::max))
    throw Error(fmt::format("all ranks must give the same count of new particles of '{}'", name_));
  return count < 0 ? count : count / ranks.size() + (ranks.rank() < count % ranks.size());
}

Newborn ParticleStore::conceive(const Stream& stream, std::int64_t count) {
  const Communicator& ranks = fields_.mesh().communicator();
  stream.wait_for(sorted_);
  ranks.agree([&] {
    if (count < 0 || count > most_particles) {
      throw Error(
          fmt::format("a count of new particles of '{}' is negative, or is more than the "
                      "{} that one rank can hold",
                      name_, most_particles));
    }
    reserve(stream, size_ + count, size_);
  });
  const std::vector<std::int64_t> counts = ranks.all_gather<std::int64_t>({&count, 1});
  const Newborn newborn{arrays_, size_, static_cast<int>(count),
                        std::reduce(counts.begin(), counts.begin() + ranks.rank()),
                        std::reduce(counts.begin(), counts.end())};
  if (newborn.on_all_ranks > INT64_MAX - next_id_)
    throw Error(fmt::format("the particles '{}' have run out of ids", name_));
  launch(stream, "meshpack::new particles", count,
         ClearNewborn{newborn, next_id_ + newborn.on_lower_ranks});
  return newborn;
}

std::int64_t* ParticleStore::litter_sizes(const Stream& stream, const Box& region) {
  stream.wait_for(sorted_);
  fields_.mesh().communicator().agree([&] {
    litter_cells_ = count_cells(region);
    grow_to(stream, litters_, "counts of new particles", litter_cells_);
  });
  return litters_.data();
}

Litters ParticleStore::conceive_litters(const Stream& stream) {
  std::int64_t count = 0;
  if (litter_cells_ > 0) {
    scan_array<true>(stream, workspace_, litters_.data(), litters_.data(), litter_cells_);
    copy_bytes(stream, &count, litters_.data() + litter_cells_ - 1, sizeof(count));
    stream.wait();
  }
  return {conceive(stream, count), litters_.data(), litter_cells_};
}

void ParticleStore::settle(const Stream& stream) {
  const std::int64_t unsettled = touched_ || !on_present_mesh();
  if (fields_.mesh().communicator().all_reduce(unsettled, Reduction::max) != 0) migrate(stream);
  stream.wait_for(sorted_);
}

void ParticleStore::clear() {
  size_ = 0;
  next_id_ = 0;
  mesh_.reset();
  ++*revision_;
}

ParticlePack ParticleStore::pack(const Stream& stream) const {
  stream.wait_for(sorted_);
  const Mesh& mesh = fields_.mesh();
  ParticlePack pack;
  pack.arrays_ = arrays_;
  pack.numbers_ = {mesh.block_shape().interior()};
  pack.cells_ = memory_.cells.data();
  pack.block_starts_ = block_starts_.data();
  pack.size_ = size_;
  pack.blocks_ = mesh.blocks();
  pack.lease_ =
      ParticleLease({mesh, {}, this, revision_, *revision_},
                    {mesh, {}, this, fields_.store(internal).revision(), fields_.revision()});
  return pack;
}

std::vector<int> ParticleStore::counts(const Stream& stream) const {
  std::vector<int> starts(mesh_->blocks() + 1);
  stream.wait_for(sorted_);
  copy_bytes(stream, starts.data(), block_starts_.data(), starts.size() * sizeof(int));
  stream.wait();
  std::adjacent_difference(starts.begin(), starts.end(), starts.begin());
  return {starts.begin() + 1, starts.end()};
}

}  // namespace meshpack::detail
