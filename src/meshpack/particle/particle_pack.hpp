#pragma once

#include <concepts>
#include <cstdint>
#include <string>

#include <meshpack/core/checks.hpp>
#include <meshpack/exec/launch.hpp>
#include <meshpack/field/cell.hpp>
#include <meshpack/field/pack_lease.hpp>
#include <meshpack/mesh/block_geometry.hpp>
#include <meshpack/particle/species.hpp>

namespace meshpack {

namespace detail {

class ParticleStore;

/// How many of the `size` values from `sorted` on are below `value`.
template <class T>
MESHPACK_INLINE int count_below(const T* sorted, int size, T value) {
  int count = 0;
  for (int limit = size; count < limit;) {
    const int probe = count + (limit - count) / 2;
    if (sorted[probe] < value) {
      count = probe + 1;
    } else {
      limit = probe;
    }
  }
  return count;
}

/// Likewise, with those that equal it.
MESHPACK_INLINE int count_up_to(const Real* sorted, int size, Real value) {
  return count_below(sorted, size,
                     Kokkos::nextafter(value, Kokkos::Experimental::infinity_v<Real>));
}

/// A column of the table for an axis of a curved or stretched mesh.
MESHPACK_INLINE const Real* column_of(const BlockGeometry& block, int axis, int column) {
  return block.tables.values[axis] + std::ptrdiff_t{column} * block.tables.rows[axis];
}

/// Numbers the cells of the same region on each block: by block, and then with x1 fastest.
struct CellNumbers {
  Box region;

  MESHPACK_INLINE int operator()(const Cell& cell) const {
    const Index3 index = cell.index - region.lower;
    const Index3 extent = region.extent();
    return ((cell.block * extent[2] + index[2]) * extent[1] + index[1]) * extent[0] + index[0];
  }
  MESHPACK_INLINE int block(int number) const { return number / region.size(); }
  MESHPACK_INLINE Cell cell(int number) const {
    return {block(number), region[number % region.size()]};
  }
};

/// The arrays of some ParticleColumns. The bits of a removed particle's id are inverted.
struct ParticleArrays {
  Real* reals = nullptr;
  std::int64_t* integers = nullptr;
  std::int64_t stride = 0;
  int real_columns = 0;
  int integer_columns = 0;
  const char* name = nullptr;  ///< of the set, on the device, if the program has checked files

  MESHPACK_INLINE Real& real(int column, std::int64_t n) const {
    return reals[column * stride + n];
  }
  MESHPACK_INLINE std::int64_t& integer(int column, std::int64_t n) const {
    return integers[column * stride + n];
  }
  MESHPACK_INLINE int columns() const { return real_columns + integer_columns; }
};

/// Whether `value` is one of the `count` things that a set of particles has.
MESHPACK_CHECK void check_among(const char* set, const char* thing, int value, int count) {
  if (!set || (value >= 0 && value < count)) return;
  fail_check("meshpack: particles '%s', %s %d: out of range; there are %d\n", set, thing, value,
             count);
}

MESHPACK_CHECK void check_holds_particles(const char* set, const Box& interior, Cell cell) {
  if (!set || interior.contains(cell.index)) return;
  fail_check("meshpack: particles '%s', block %d, index (%d, %d, %d): not an interior cell\n", set,
             cell.block, cell.index[0], cell.index[1], cell.index[2]);
}

/// Throws when it is copied on the host, as at every launch, after the set or its mesh has changed.
class ParticleLease {
 public:
  ParticleLease() = default;
  ParticleLease(PackOrigin of_set, PackOrigin of_fields)
      : set_(std::move(of_set)), fields_(std::move(of_fields)), empty_(false) {}

  KOKKOS_FUNCTION ParticleLease([[maybe_unused]] const ParticleLease& other) {
    KOKKOS_IF_ON_HOST((share(other);))
  }
  ParticleLease(ParticleLease&&) = default;
  ParticleLease& operator=(const ParticleLease&) = default;
  ParticleLease& operator=(ParticleLease&&) = default;

  /// Throws unless the pack is current.
  const Mesh& mesh() const;

 private:
  void require_current() const;
  void share(const ParticleLease& other);

  PackLease set_;
  PackLease fields_;
  bool empty_ = true;
};

}  // namespace detail

/// A kernel's reference to one particle.
class Particle {
 public:
  MESHPACK_INLINE Particle(const detail::ParticleArrays& arrays, int index, int cell,
                           const detail::CellNumbers& numbers)
      : arrays_(arrays), numbers_(numbers), index_(index), cell_(cell) {}

  /// No other particle of the set has had it or will have it.
  MESHPACK_INLINE std::int64_t id() const { return removed() ? ~stored_id() : stored_id(); }

  MESHPACK_INLINE Vec<3> position() const { return load<3>(Attribute<Real>{0}); }
  /// Any finite position will do. The particle keeps its cell until the set migrates.
  MESHPACK_INLINE void move_to(const Vec<3>& x) const { store(Attribute<Real>{0}, x); }

  /// Where the last migration found it.
  MESHPACK_INLINE Cell cell() const { return numbers_.cell(cell_); }
  MESHPACK_INLINE int block() const { return numbers_.block(cell_); }

  MESHPACK_INLINE Real& operator()(Attribute<Real> attribute, int component = 0) const {
    if constexpr (detail::file_is_checked)
      detail::check_among(arrays_.name, "real column", attribute.column + component,
                          arrays_.real_columns);
    return arrays_.real(attribute.column + component, index_);
  }
  MESHPACK_INLINE std::int64_t& operator()(Attribute<std::int64_t> attribute,
                                           int component = 0) const {
    if constexpr (detail::file_is_checked)
      detail::check_among(arrays_.name, "integer column", attribute.column + component,
                          arrays_.integer_columns);
    return arrays_.integer(attribute.column + component, index_);
  }

  /// An attribute's first N components.
  template <int N>
  MESHPACK_INLINE Vec<N> load(Attribute<Real> attribute) const {
    Vec<N> values;
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) values[n] = (*this)(attribute, n);
    return values;
  }

  template <int N>
  MESHPACK_INLINE void store(Attribute<Real> attribute, const Vec<N>& values) const {
    MESHPACK_UNROLL
    for (int n = 0; n < N; ++n) (*this)(attribute, n) = values[n];
  }

  /// Later loops skip the particle, and the next migration drops it.
  MESHPACK_INLINE void remove() const { stored_id() = ~id(); }
  MESHPACK_INLINE bool removed() const { return stored_id() < 0; }

 private:
  MESHPACK_INLINE std::int64_t& stored_id() const { return arrays_.integer(0, index_); }

  detail::ParticleArrays arrays_;
  detail::CellNumbers numbers_;
  int index_;
  int cell_;
};

/// The places in a ParticlePack from `begin` up to, and not including, `end`.
struct ParticleRange {
  int begin;
  int end;

  MESHPACK_INLINE int size() const { return end - begin; }
};

/// The kernels' handle to this rank's particles of one set, ordered by block, by cell and by id.
/// Capture it by value. It owns no data, and is current until the set migrates or the packs of its
/// `Fields` go stale; after that, copying it or launching with it throws.
class ParticlePack {
 public:
  ParticlePack() = default;

  /// It counts the particles that have been removed since the last migration.
  MESHPACK_INLINE int size() const { return size_; }
  MESHPACK_INLINE Particle operator[](int n) const {
    if constexpr (detail::file_is_checked) detail::check_among(arrays_.name, "particle", n, size_);
    return {arrays_, n, cells_[n], numbers_};
  }

  MESHPACK_INLINE ParticleRange in_block(int block) const {
    if constexpr (detail::file_is_checked)
      detail::check_among(arrays_.name, "block", block, blocks_);
    return {block_starts_[block], block_starts_[block + 1]};
  }

  /// The particles of an interior cell. It bisects those of the block.
  MESHPACK_INLINE ParticleRange in_cell(const Cell& cell) const {
    if constexpr (detail::file_is_checked)
      detail::check_holds_particles(arrays_.name, numbers_.region, cell);
    const ParticleRange all = in_block(cell.block);
    const int number = numbers_(cell);
    const int begin = all.begin + detail::count_below(cells_ + all.begin, all.size(), number);
    return {begin, begin + detail::count_below(cells_ + begin, all.end - begin, number + 1)};
  }

  /// For the host. Throws unless the pack is current.
  const Mesh& mesh() const { return lease_.mesh(); }

 private:
  friend class detail::ParticleStore;

  detail::ParticleArrays arrays_;
  detail::CellNumbers numbers_;
  const int* cells_ = nullptr;
  const int* block_starts_ = nullptr;
  int size_ = 0;
  int blocks_ = 0;
  detail::ParticleLease lease_;
};

namespace detail {

template <class Body>
struct ParticleLoop {
  ParticlePack pack;
  Body body;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const Particle particle = pack[static_cast<int>(n)];
    if (!particle.removed()) body(particle);
  }
};

}  // namespace detail

/// Queues one kernel that calls `body(particle)` for each of the pack's particles, in no order.
/// Not collective; does not block.
template <std::invocable<Particle> Body>
void for_each_particle(const Stream& stream, const std::string& label, const ParticlePack& pack,
                       const Body& body) {
  detail::launch(stream, label, pack.size(), detail::ParticleLoop<Body>{pack, body});
}

}  // namespace meshpack
