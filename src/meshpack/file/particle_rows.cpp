#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_HDF5

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <meshpack/file/file_reader.hpp>
#include <meshpack/file/particle_rows.hpp>

namespace meshpack::detail {
namespace {

constexpr const char* next_ids_group = "Restart/NextId";

std::string next_id_name(const Species& species) {
  return fmt::format("{}/{}", next_ids_group, species.name());
}

/// One attribute's columns on the device, as rows of type `Stored`.
template <class T, class Stored = std::conditional_t<std::is_integral_v<T>, T, double>>
class AttributeRows {
 public:
  AttributeRows(const Stream& stream, ParticleSet& set, const AttributeDeclaration& attribute,
                T* columns)
      : stream_(stream),
        stride_(set.store(internal).arrays().stride),
        ids_(set.store(internal).arrays().integers),
        first_column_(columns + attribute.column * stride_),
        components_(attribute.components),
        dataset_{particle_dataset_name(set.species(), attribute.name), number_type<Stored>()} {
    if (components_ > 1) dataset_.row_shape = {components_};
  }

  DatasetPart part(std::int64_t size, int compression_level, ValueWatch& watch) const {
    const int series = watch.add(dataset_.name, std::same_as<Stored, float>);
    const auto source = [rows = *this, &watch, series](std::int64_t first,
                                                       std::int64_t count) mutable {
      return rows.download(first, count, watch, series);
    };
    return {dataset_, size, source, compression_level};
  }

  /// `check` sees the values before they leave the host.
  template <class Check>
  void load(const FileReader& file, const Newborn& newborn, const Check& check) {
    file.communicator().agree([&] {
      if (file.rows(dataset_) != newborn.on_all_ranks)
        file.refuse(fmt::format("its dataset /{} does not have a row for each id", dataset_.name));
    });
    file.read_batches(
        dataset_, newborn.on_lower_ranks, newborn.count,
        [&](std::int64_t, std::int64_t count) { return make_room(count); },
        [&](std::int64_t first, std::int64_t count) {
          std::ranges::for_each(rows_, check);
          upload(newborn.first + first, count);
        });
  }

 private:
  void* make_room(std::int64_t count) {
    column_.resize(count);
    rows_.resize(count * components_);
    return rows_.data();
  }

  std::string name_particle(std::int64_t number) const {
    std::int64_t id = 0;
    copy_bytes(stream_, &id, ids_ + number, sizeof id);
    stream_.wait();
    return fmt::format("for particle {}", id);
  }

  const void* download(std::int64_t first, std::int64_t count, ValueWatch& watch, int series) {
    make_room(count);
    for (int component = 0; component < components_; ++component) {
      copy_bytes(stream_, column_.data(), first_column_ + component * stride_ + first,
                 count * sizeof(T));
      stream_.wait();
      if constexpr (!std::is_integral_v<T>)
        watch.inspect(series, column_, [&](std::int64_t n) { return name_particle(first + n); });
      for (std::int64_t n = 0; n < count; ++n)
        rows_[n * components_ + component] = static_cast<Stored>(column_[n]);
    }
    return rows_.data();
  }

  void upload(std::int64_t first, std::int64_t count) {
    for (int component = 0; component < components_; ++component) {
      for (std::int64_t n = 0; n < count; ++n)
        column_[n] = static_cast<T>(rows_[n * components_ + component]);
      copy_bytes(stream_, first_column_ + component * stride_ + first, column_.data(),
                 count * sizeof(T));
      stream_.wait();
    }
  }

  Stream stream_;
  std::int64_t stride_;
  const std::int64_t* ids_;
  T* first_column_;
  int components_;
  Dataset dataset_;
  std::vector<T> column_;
  std::vector<Stored> rows_;
};

template <class Stored>
DatasetPart::Source in_cartesian(const DatasetPart::Source& positions, Coordinates coordinates) {
  return [=, rows = std::vector<Stored>()](std::int64_t first,
                                           std::int64_t count) mutable -> const void* {
    const auto* row = static_cast<const Stored*>(positions(first, count));
    rows.clear();
    for (std::int64_t n = 0; n < count; ++n, row += 3) {
      const Vec<3> x{static_cast<Real>(row[0]), static_cast<Real>(row[1]),
                     static_cast<Real>(row[2])};
      for (const Real value : to_cartesian(coordinates, x).values)
        rows.push_back(static_cast<Stored>(value));
    }
    return rows.data();
  };
}

}  // namespace

void add_particles(FileContents& file, const Stream& stream, const Fields& fields,
                   const Snapshot& snapshot, ValueWatch& watch) {
  fields.mesh().communicator().agree([&] {
    std::set<std::string> names;
    for (ParticleSet* set : snapshot.particles) {
      if (!set || &set->store(internal).fields() != &fields ||
          !names.insert(set->species().name()).second)
        throw Error("the particle sets in one file must differ in name, and be on its fields");
    }
  });
  for (ParticleSet* set : snapshot.particles) {
    const std::vector<int> counts = set->counts(stream);
    file.add_part(particle_dataset_name(set->species(), "block-counts"),
                  std::vector<std::int64_t>(counts.begin(), counts.end()));
    const ParticleArrays& arrays = set->store(internal).arrays();
    const auto add = [&](const auto& rows) {
      file.parts.push_back(
          rows.part(set->store(internal).size(), snapshot.compression_level, watch));
    };
    for (const AttributeDeclaration& attribute : set->species().attributes(internal)) {
      if (attribute.is_integer) {
        add(AttributeRows<std::int64_t>(stream, *set, attribute, arrays.integers));
      } else if (snapshot.single_precision) {
        add(AttributeRows<Real, float>(stream, *set, attribute, arrays.reals));
      } else {
        add(AttributeRows<Real>(stream, *set, attribute, arrays.reals));
      }
    }
  }
}

void add_cartesian_positions(FileContents& file, const Snapshot& snapshot,
                             Coordinates coordinates) {
  for (const ParticleSet* set : snapshot.particles) {
    const std::string name = particle_dataset_name(set->species(), "position");
    DatasetPart part = *std::ranges::find_if(
        file.parts, [&](const DatasetPart& each) { return each.dataset.name == name; });
    part.dataset.name = particle_dataset_name(set->species(), cartesian_position);
    part.source = snapshot.single_precision ? in_cartesian<float>(part.source, coordinates)
                                            : in_cartesian<double>(part.source, coordinates);
    file.parts.push_back(std::move(part));
  }
}

void add_next_id(FileContents& file, ParticleSet& set) {
  file.add_list(next_id_name(set.species()), std::vector{set.store(internal).next_id()});
}

std::vector<std::string> saved_species(const FileReader& file) {
  return file.datasets_in(next_ids_group);
}

// Each rank reads an equal share, and one migration takes the particles to their blocks.
void load_particles(const FileReader& file, const Stream& stream, ParticleSet& set) {
  const Communicator& ranks = file.communicator();
  const Species& species = set.species();
  ParticleStore& store = set.store(internal);
  const std::string corrupted =
      fmt::format("it is corrupted (the ids of '{}' do not fit)", species.name());
  std::int64_t total = 0, next_id = 0;
  ranks.agree([&] {
    if (!file.has_dataset(next_id_name(species)))
      file.refuse(fmt::format("it holds no particles '{}'", species.name()));
    if (store.fields().mesh().communicator().size() != ranks.size())
      file.refuse("the particles lie on other ranks than its reader");
    const auto saved = file.read_list<std::vector<std::int64_t>>(next_id_name(species));
    total = file.rows({particle_dataset_name(species, "id"), NumberType::int64});
    if (saved.size() != 1 || saved[0] < total) file.refuse(corrupted);
    next_id = saved[0];
  });

  store.clear();
  const Newborn newborn = store.conceive(stream, store.share_of(total));
  for (const AttributeDeclaration& attribute : species.attributes(internal)) {
    const auto load = [&]<class T>(T* columns) {
      AttributeRows<T>(stream, set, attribute, columns).load(file, newborn, [&](T value) {
        if (attribute.name == "id" && (value < 0 || value >= next_id)) file.refuse(corrupted);
      });
    };
    if (attribute.is_integer) {
      load(newborn.arrays.integers);
    } else {
      load(newborn.arrays.reals);
    }
  }
  store.set_next_id(next_id - total);
  store.admit(stream, newborn);
}

}  // namespace meshpack::detail

#endif
