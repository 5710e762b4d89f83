#include <meshpack/file/checkpoint.hpp>

#if MESHPACK_HAS_HDF5

#include <algorithm>
#include <numbers>
#include <sstream>

#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <fmt/core.h>

#include <meshpack/field/field_store.hpp>
#include <meshpack/file/checkpoint_layout.hpp>
#include <meshpack/file/file_reader.hpp>
#include <meshpack/file/other_readers.hpp>
#include <meshpack/file/particle_rows.hpp>
#include <meshpack/file/phdf_file.hpp>
#include <meshpack/file/saved_spacing.hpp>
#include <meshpack/mesh/refinement.hpp>

namespace meshpack {
namespace {

void check_is_checkpoint(const detail::FileReader& file) {
  if (!file.has_group("Info") ||
      std::ranges::count(file.attributes_of("Info"), "MeshpackFormat") == 0)
    file.refuse("it is an HDF5 file, but not a checkpoint that meshpack wrote");
  const auto format = file.attribute<std::int64_t>("Info", "MeshpackFormat").front();
  if (format < 1) file.refuse(fmt::format("it claims the unknown format {}", format));
  if (format > detail::newest_meshpack_format) {
    file.refuse(
        fmt::format("it has the newer format {}, and this version of meshpack reads up to {}",
                    format, detail::newest_meshpack_format));
  }
  if (!file.has_group("Restart"))
    file.refuse(
        "it is a snapshot, not a checkpoint; those come from file_type = rst, or write_checkpoint");
}

Checkpoint read_saved_contents(const detail::FileReader& file) {
  Checkpoint contents{.time = file.attribute<double>("Info", "Time").front(),
                      .dt = file.attribute<double>("Info", "dt").front(),
                      .cycle = file.attribute<std::int64_t>("Restart", "Cycle").front(),
                      .deck = file.read_list<std::string>("Restart/Deck")};
  for (const std::string& name : file.attributes_of("Params"))
    contents.parameters[name] = file.attribute<double>("Params", name).front();
  for (const std::string& name : file.datasets_in("Restart/State"))
    contents.state.set(name, file.read_list<std::string>("Restart/State/" + name));
  return contents;
}

void read_saved_coordinates(const detail::FileReader& file, MeshSpec& spec) {
  const int system = file.attribute<int>("Restart", "Coordinates").front();
  if (system < 0 || system >= std::ssize(detail::coordinates_names))
    file.refuse(fmt::format("it is corrupted (it claims the unknown coordinates {})", system));
  spec.coordinates = static_cast<Coordinates>(system);
  const int azimuth = detail::azimuth_of(spec.coordinates);
  for (int axis = 1; axis <= azimuth; ++axis) {  // in single precision, π lies beyond the pole
    const Real whole = (axis == azimuth ? 2 : 1) * std::numbers::pi_v<Real>;
    if (detail::is_saved_bound(whole, spec.upper[axis])) spec.upper[axis] = whole;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = detail::saved_spacing_name(axis);
    if (!file.has_dataset(name)) continue;
    auto samples = file.read_list<std::vector<double>>(name);
    if (samples.size() < 2) file.refuse(fmt::format("it is corrupted (/{} is too short)", name));
    spec.spacings[axis] = detail::SavedSpacing{std::move(samples)};
  }
}

MeshSpec read_saved_spec(const detail::FileReader& file) {
  MeshSpec spec{.ghosts = file.attribute<int>("Restart", "Ghosts").front(),
                .max_level = file.attribute<int>("Restart", "LevelLimit").front()};
  const auto cells = file.attribute<int>("Info", "RootGridSize", 3);
  const auto block_cells = file.attribute<int>("Info", "MeshBlockSize", 3);
  const auto domain = file.attribute<double>("Info", "RootGridDomain", 9);
  std::istringstream boundaries(file.read_list<std::string>("Restart/Boundaries"));
  for (int axis = 0; axis < 3; ++axis) {
    spec.cells[axis] = cells[axis];
    spec.block_cells[axis] = block_cells[axis];
    spec.lower[axis] = domain[3 * axis];
    spec.upper[axis] = domain[3 * axis + 1];
    spec.ratios[axis] = domain[3 * axis + 2];
    for (std::string& end : spec.boundaries[axis]) std::getline(boundaries, end);
  }
  if (file.attribute<std::int64_t>("Info", "MeshpackFormat").front() >=
      detail::curved_meshpack_format)
    read_saved_coordinates(file, spec);
  const auto saved = file.read_list<std::vector<double>>("Restart/Regions", {7});
  const std::vector<Real> regions(saved.begin(), saved.end());
  for (const Real* row = regions.data(); row != regions.data() + regions.size(); row += 7) {
    spec.regions.push_back(
        {{row[0], row[1], row[2]}, {row[3], row[4], row[5]}, static_cast<int>(row[6])});
  }
  try {
    spec.validate();
  } catch (const InputError& error) {
    file.refuse(fmt::format("it is corrupted{} ({})",
                            MESHPACK_SINGLE_PRECISION ? ", or needs double precision" : "",
                            error.what()));
  }
  return spec;
}

std::vector<BlockKey> read_saved_keys(const detail::FileReader& file, const MeshSpec& spec) {
  const auto levels = file.read_list<std::vector<std::int64_t>>("Levels");
  const auto positions = file.read_list<std::vector<std::int64_t>>("Restart/Positions", {3});
  if (levels.empty() || positions.size() != 3 * levels.size() || std::ranges::min(levels) < 0 ||
      std::ranges::max(levels) > spec.max_level) {
    file.refuse("it is corrupted (its blocks' levels and positions do not fit)");
  }
  std::vector<BlockKey> keys;
  keys.reserve(levels.size());
  for (std::size_t id = 0; id < levels.size(); ++id) {
    keys.push_back({static_cast<int>(levels[id]),
                    {positions[3 * id], positions[3 * id + 1], positions[3 * id + 2]}});
  }
  return keys;
}

bool same_root_grid(const MeshSpec& spec, const MeshSpec& saved) {
  bool same = spec.cells == saved.cells && spec.block_shape().cells == saved.block_shape().cells;
  for (int axis = 0; axis < 3; ++axis) {
    same = same && detail::is_saved_bound(spec.lower[axis], saved.lower[axis]) &&
           detail::is_saved_bound(spec.upper[axis], saved.upper[axis]);
  }
  return same;
}

/// Why a mesh of the saved root grid has other cells than the saved one; empty if it has the same.
std::string geometry_mismatch(const MeshSpec& spec, const MeshSpec& saved) {
  if (spec.coordinates != saved.coordinates) {
    return fmt::format("its coordinates are {}, not {}",
                       detail::coordinates_names[static_cast<int>(saved.coordinates)],
                       detail::coordinates_names[static_cast<int>(spec.coordinates)]);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (spec.active(axis) && !detail::is_saved_bound(spec.ratios[axis], saved.ratios[axis])) {
      return fmt::format("its ratio of widths along x{} is {}, not {}", axis + 1,
                         saved.ratios[axis], spec.ratios[axis]);
    }
    if (std::string cause = detail::spacing_mismatch(spec, saved, axis); !cause.empty())
      return cause;
  }
  return "";
}

/// None unless the keys tile the domain in order and in balance.
std::optional<detail::BlockTree> balanced_tree(const MeshSpec& spec,
                                               const std::vector<BlockKey>& keys) try {
  detail::BlockTree tree(detail::BlockTree(spec), keys);
  const auto is_split = [&](const BlockKey& key) { return tree.find(key).split != 0; };
  if (!tree.same_blocks(detail::refined_tree(spec, is_split))) return {};
  return tree;
} catch (const Error&) {
  return {};
}

void read_sparse_field(const Stream& stream, Fields& fields, const Field& field,
                       const detail::FileReader& file, detail::BlockRows& rows) {
  const Mesh& mesh = fields.mesh();
  const auto idleness = file.read_part<std::int32_t>(detail::saved_idleness_name(field),
                                                     mesh.first_id(), mesh.blocks());
  std::vector<int> blocks = rows.all_blocks();
  std::erase_if(blocks,
                [&](int block) { return idleness[block] == detail::saved_without_storage; });
  std::vector<bool> wanted(mesh.blocks());
  for (const int block : blocks) wanted[block] = true;
  fields.set_allocation(stream, field, wanted);
  std::ranges::transform(idleness, fields.store(detail::internal)[field].idle.begin(),
                         [](int count) { return max(count, 0); });

  const std::int64_t mine = std::ssize(blocks);
  const auto counts = mesh.communicator().all_gather<std::int64_t>({&mine, 1});
  std::int64_t first_row = 0;
  for (int rank = 0; rank < mesh.communicator().rank(); ++rank) first_row += counts[rank];
  rows.load(file, detail::saved_values_name(field), field, blocks, first_row);
}

/// Whether there is such a dataset, and not just the one that the layout gives this name.
bool has_saved_values(const detail::FileReader& file, const std::string& name) {
  return file.has_dataset(name) &&
         !(name == detail::logical_locations_name && file.type(name) == detail::NumberType::int64);
}

/// Block fields lie beside the dense fields, whose rows have four axes.
bool is_saved_block_field(const detail::FileReader& file, const std::string& name) {
  return name.find('/') == std::string::npos && has_saved_values(file, name) &&
         file.row_shape(name).size() == 1;
}

}  // namespace

CheckpointReader::CheckpointReader(const Communicator& ranks, const std::filesystem::path& path)
    : file_(std::make_shared<detail::FileReader>(ranks, path)) {
  ranks.agree([&] {
    check_is_checkpoint(*file_);
    contents_ = read_saved_contents(*file_);
    spec_ = read_saved_spec(*file_);
    keys_ = read_saved_keys(*file_, spec_);
    detail::remove_yt_guard(contents_.parameters, spec_.cells);
  });
}

Mesh CheckpointReader::mesh(const MeshSpec& spec) const {
  if (!same_root_grid(spec, spec_))
    file_->refuse("its mesh has other cells, blocks or bounds than the one that is asked for");
  if (const std::string cause = geometry_mismatch(spec, spec_); !cause.empty())
    file_->refuse(cause);
  for (int axis = 0; axis < 3; ++axis) {
    if (spec.spacings[axis].target<detail::SavedSpacing>() == nullptr) continue;
    file_->refuse(
        fmt::format("x{} is spaced by a function, which a file cannot hold; put that in the "
                    "MeshSpec::spacings that mesh() is given",
                    axis + 1));
  }
  if (const int finest = std::ranges::max(keys_, {}, &BlockKey::level).level;
      finest > spec.max_level) {
    file_->refuse(
        fmt::format("it has blocks on level {}, above the limit of {}", finest, spec.max_level));
  }
  spec.validate();
  std::optional<detail::BlockTree> tree = balanced_tree(spec, keys_);
  if (!tree) file_->refuse("its blocks do not form a mesh in 2:1 balance with these boundaries");
  detail::Partition partition(tree->size(), file_->communicator().size());
  return {Mesh(file_->communicator(), spec), std::move(*tree), std::move(partition)};
}

void CheckpointReader::check_field(const Field& field) const {
  const bool sparse = field.has(Property::sparse);
  const std::string name = detail::saved_values_name(field);
  if (!has_saved_values(*file_, name) || is_saved_block_field(*file_, name))
    file_->refuse(fmt::format("it holds no {} field '{}'; only a derived field can be absent",
                              sparse ? "sparse" : "dense", field.name()));
  const std::vector<std::int64_t>& shape = file_->row_shape(name);
  if (!shape.empty() && shape.front() != field.components()) {
    file_->refuse(fmt::format(
        "its field '{}' has {} components, and this run's has {}, of which {} are passive scalars",
        field.name(), shape.front(), field.components(), field.properties().scalars));
  }
  file_->rows(detail::dataset_of(name, field, spec_.block_shape()));
}

void CheckpointReader::check_field(const BlockField& field) const {
  if (!is_saved_block_field(*file_, field.name())) return;
  if (const auto saved = file_->row_shape(field.name()).front(); saved != field.components()) {
    file_->refuse(fmt::format("its block field '{}' has {} components, and this run's has {}",
                              field.name(), saved, field.components()));
  }
  file_->rows(detail::dataset_of(field));
}

void CheckpointReader::read_fields(const Stream& stream, Fields& fields) const {
  const Kokkos::Profiling::ScopedRegion region("meshpack: read a checkpoint");
  const Mesh mesh = fields.mesh();
  std::vector<Field> saved = fields.all();
  std::erase_if(saved, [](const Field& field) { return !detail::is_checkpointed(field); });
  file_->communicator().agree([&] {
    if (!same_root_grid(mesh.spec(), spec_) ||
        !std::ranges::equal(mesh.tree(detail::internal).keys(), keys_) ||
        mesh.communicator().size() != file_->communicator().size()) {
      file_->refuse("the fields lie on other blocks or ranks; build them on the reader's mesh()");
    }
    if (const std::string cause = geometry_mismatch(mesh.spec(), spec_); !cause.empty())
      file_->refuse(cause);
    for (const Field& field : saved) check_field(field);
    for (const BlockField& field : fields.block_fields()) check_field(field);
  });
  detail::BlockRows rows(stream, fields);
  for (const Field& field : saved) {
    if (field.has(Property::sparse)) {
      read_sparse_field(stream, fields, field, *file_, rows);
    } else {
      rows.load(*file_, field.name(), field, rows.all_blocks(), mesh.first_id());
    }
  }
  for (const BlockField& field : fields.block_fields()) {
    if (is_saved_block_field(*file_, field.name())) rows.load(*file_, field);
  }
}

std::vector<std::string> CheckpointReader::block_fields() const {
  std::vector<std::string> names = file_->datasets_in("");
  std::erase_if(names,
                [&](const std::string& name) { return !is_saved_block_field(*file_, name); });
  return names;
}

std::vector<std::string> CheckpointReader::species() const { return detail::saved_species(*file_); }

void CheckpointReader::read_particles(const Stream& stream, ParticleSet& set) const {
  detail::load_particles(*file_, stream, set);
}

void CheckpointReader::verify(std::span<const Field> fields,
                              std::span<const BlockField> block_fields) const {
  file_->communicator().agree([&] {
    for (const Field& field : fields) {
      if (detail::is_checkpointed(field)) check_field(field);
    }
    for (const BlockField& field : block_fields) check_field(field);
  });
  file_->verify();
}

}  // namespace meshpack

#endif
