#include <array>
#include <map>
#include <span>

#include <fmt/core.h>

#include <meshpack/file/grid_nodes.hpp>
#include <meshpack/file/particle_rows.hpp>
#include <meshpack/file/whole_file.hpp>
#include <meshpack/file/xdmf.hpp>

namespace meshpack::detail {
namespace {

std::string xml_text(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("<>&\"'\t\n\r").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", int{letter});
    } else {  // XML cannot hold the other control characters in any form
      escaped += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
    }
  }
  return escaped;
}

/// Declares `&name;`. A reader resolves references to characters once here, and again where the
/// name is used; those to other entities only there.
std::string xml_entity(const std::string& name, std::string_view xml) {
  std::string value;
  for (; !xml.empty(); xml.remove_prefix(1)) {
    if (xml.starts_with("&#") || xml.starts_with('%')) {
      value += fmt::format("&#{};", int{xml.front()});
    } else {
      value += xml.front();
    }
  }
  return fmt::format("<!ENTITY {} '{}'>\n", name, value);
}

std::string spaced_numbers(std::span<const int> numbers) {
  std::string text;
  for (const int number : numbers) text += fmt::format("{}{}", text.empty() ? "" : " ", number);
  return text;
}

/// The items that pick one block's array out of a dataset. What they have in common is in entities.
///
/// ParaView's Xdmf3 readers find no values in a standard HyperSlab, and its XDMF reader does not
/// know their own notation, `dataset|start:stride:count:extents`. So an item is a standard one that
/// also holds that notation as text. It has its ItemType as a default of the DTD, which the Xdmf3
/// readers overlook, and so they fall back on the text.
class SlabItems {
 public:
  static constexpr std::string_view defaults =
      "<!ATTLIST DataItem ItemType CDATA \"HyperSlab\" NumberType CDATA \"Int\">\n";

  /// A dataset of these `extents` holds arrays along its last `array_rank` axes. `number` tells its
  /// entities from those of the others. If `squeezed`, the arrays lose their axes of one entry.
  SlabItems(int number, const std::string& dataset, const std::vector<int>& extents, int array_rank,
            bool is_integer, int precision, bool squeezed) {
    const auto shape = std::span(extents).last(array_rank);
    const auto ones = [](std::size_t count) { return spaced_numbers(std::vector<int>(count, 1)); };
    const std::string corner = spaced_numbers(std::vector<int>(array_rank, 0));
    const std::string stride = ones(extents.size());
    const std::string count = ones(extents.size() - array_rank) + " " + spaced_numbers(shape);
    const std::string type = fmt::format(R"(Format="HDF" NumberType="{}" Precision="{}")",
                                         is_integer ? "Int" : "Float", precision);
    const auto declare = [&](char letter, const std::string& xml) {
      const std::string name = fmt::format("{}{}", letter, number);
      entities_ += xml_entity(name, xml);
      return "&" + name + ";";
    };
    std::vector<int> shown(shape.begin(), shape.end());
    if (squeezed) std::erase(shown, 1);
    start_ = fmt::format(R"(<DataItem {} Dimensions="{}">)", type, spaced_numbers(shown)) +
             declare('a', xml_text(dataset) + "|");
    middle_ =
        declare('b', fmt::format(" {}:{}:{}:{}", corner, stride, count, spaced_numbers(extents))) +
        fmt::format(R"(<DataItem ItemType="Uniform" Format="XML" Dimensions="3 {}">)",
                    extents.size());
    end_ = declare('c', fmt::format(" {} {} {}", corner, stride, count)) + "</DataItem>";
    end_ +=
        declare('d', fmt::format(R"(<DataItem ItemType="Uniform" {} Dimensions="{}">{}</DataItem>)",
                                 type, spaced_numbers(extents), xml_text(dataset))) +
        "</DataItem>";
  }

  const std::string& entities() const { return entities_; }

  /// `place` is the array's index along the other axes.
  void append(std::string& text, std::string_view place) const {
    text.append(start_).append(place).append(middle_).append(place).append(end_);
  }

 private:
  std::string entities_, start_, middle_, end_;  // the last three go around the two places
};

class MeshDescription {
 public:
  MeshDescription(const std::string& file_name, const Mesh& mesh, const Snapshot& snapshot)
      : mesh_(mesh),
        time_(snapshot.time),
        curved_(mesh.spec().coordinates != Coordinates::cartesian) {
    const Index3 n = mesh.block_shape().cells;
    const auto add = [&](const std::string& name, const std::vector<int>& extents, int array_rank,
                         bool is_integer, int precision) {
      datasets_.emplace_back(static_cast<int>(datasets_.size()), file_name + ":/" + name, extents,
                             array_rank, is_integer, precision, curved_);
    };
    if (curved_) {
      const Dataset nodes = grid_nodes_dataset(mesh);
      for (int axis = 0; axis < 3; ++axis)
        nodes_[axis] = static_cast<int>(nodes.row_shape[2 - axis]);
      add(nodes.name, {mesh.total_blocks(), nodes_[2], nodes_[1], nodes_[0], 3}, 4, false,
          static_cast<int>(bytes_of(nodes.type)));
    } else {
      for (int axis = 0; axis < 3; ++axis) {
        nodes_[axis] = n[axis] + 1;
        add(fmt::format("Locations/{}", "xyz"[axis]), {mesh.total_blocks(), nodes_[axis]}, 1, false,
            8);
      }
    }
    for (const Variable& variable : snapshot.variables) {
      const Field& field = variable.declaration();
      if (field.staggered()) continue;  // ParaView's grids hold no values on faces or edges
      const bool is_integer = field.properties().integer;
      for (int component = 0; component < field.components(); ++component) {
        arrays_.push_back({fmt::format(R"(<Attribute Name="{}" Center="Cell">)",
                                       xml_text(field.component_name(component))),
                           datasets_.size(), fmt::format(" {}", component)});
      }
      add(field.name(), {mesh.total_blocks(), field.components(), n[2], n[1], n[0]}, 3, is_integer,
          snapshot.single_precision && !is_integer ? 4 : 8);
    }
  }

  void write(const std::filesystem::path& path) {
    write_text(path, heading());
    std::string text;
    for_each_block([&](int id, const BlockKey& key) {
      append_grid(text, id, key);
      if (text.size() < text_at_once) return;
      write_text(path, text, WriteMode::append);
      text.clear();
    });
    write_text(path, text + "</Grid>\n</Domain>\n</Xdmf>\n", WriteMode::append);
  }

 private:
  static constexpr std::size_t text_at_once = 512 << 10;
  static constexpr std::size_t most_shared_faces = 4096;
  /// libxml2 refuses a text that its entities make five times as long, as sharing could with fewer.
  static constexpr std::size_t fewest_arrays_to_share_faces = 4;

  struct CellArray {
    std::string tag;
    std::size_t dataset;
    std::string component;
  };
  /// An axis, a level and a position along that axis: blocks that agree in these have the same
  /// faces.
  using Faces = std::array<std::int64_t, 3>;

  static Faces faces_of(const BlockKey& key, int axis) {
    return {axis, key.level, key.position[axis]};
  }

  template <class Visit>
  void for_each_block(const Visit& visit) const {
    int id = 0;
    mesh_.tree(internal).walk(0, mesh_.total_blocks(),
                              [&](const BlockKey& key) { visit(id++, key); });
  }

  /// Declares an entity for each set of faces, which points at those of the first block with them.
  std::string share_faces() {
    std::string entities;
    for_each_block([&](int id, const BlockKey& key) {
      for (int axis = 0; axis < 3 && shared_faces_.size() < most_shared_faces; ++axis) {
        if (shared_faces_.contains(faces_of(key, axis))) continue;
        const std::string name = fmt::format("{}{}", "xyz"[axis], shared_faces_.size());
        shared_faces_[faces_of(key, axis)] = "&" + name + ";";
        std::string item;
        datasets_[axis].append(item, std::to_string(id));
        entities += xml_entity(name, item);
      }
    });
    return entities;
  }

  bool is_line() const { return nodes_[1] == 1 && nodes_[2] == 1; }

  /// ParaView's XDMF reader finds no cells in a grid that has an axis of one node.
  std::string topology() const {
    if (is_line()) {
      std::vector<int> ends;
      for (int n = 1; n < nodes_[0]; ++n) ends.insert(ends.end(), {n - 1, n});
      return fmt::format(
          R"(<Topology TopologyType="Polyline" NumberOfElements="{0}" NodesPerElement="2">)"
          R"(<DataItem ItemType="Uniform" Format="XML" Dimensions="{0} 2">{1}</DataItem>)"
          "</Topology>",
          nodes_[0] - 1, spaced_numbers(ends));
    }
    std::vector<int> counts{nodes_[2], nodes_[1], nodes_[0]};
    std::erase(counts, 1);
    return fmt::format(R"(<Topology TopologyType="{}D{}Mesh" Dimensions="{}"/>)", counts.size(),
                       curved_ ? "S" : "Rect", spaced_numbers(counts));
  }

  std::string heading() {
    std::string declarations(SlabItems::defaults);
    if (!is_line()) declarations += xml_entity("t", topology());
    for (const SlabItems& dataset : datasets_) declarations += dataset.entities();
    if (!curved_ && arrays_.size() >= fewest_arrays_to_share_faces) declarations += share_faces();
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE Xdmf [\n{}]>\n"
        "<Xdmf Version=\"3.0\">\n<Domain>\n"
        "<Grid Name=\"Mesh\" GridType=\"Collection\" CollectionType=\"Spatial\">\n"
        "<Time Value=\"{}\"/>\n",
        declarations, time_);
  }

  void append_faces(std::string& text, const std::string& block, const BlockKey& key) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (const auto found = shared_faces_.find(faces_of(key, axis));
          found != shared_faces_.end()) {
        text += found->second;
      } else {
        datasets_[axis].append(text, block);
      }
    }
  }

  void append_grid(std::string& text, int id, const BlockKey& key) const {
    const std::string block = std::to_string(id);
    text.append("<Grid Name=\"").append(block).append("\">");
    text += is_line() ? topology() : "&t;";  // as an entity, a line's could grow the text too much
    text += "<Geometry GeometryType=\"";
    if (curved_) {
      datasets_.front().append(text.append("XYZ\">"), block);
    } else {
      append_faces(text.append("VXVYVZ\">"), block, key);
    }
    text += "</Geometry>";
    for (const CellArray& array : arrays_) {
      text += array.tag;
      datasets_[array.dataset].append(text, block + array.component);
      text += "</Attribute>";
    }
    text += "</Grid>\n";
  }

  const Mesh& mesh_;
  double time_;
  bool curved_;
  Index3 nodes_{};                   // of a block, along each axis
  std::vector<SlabItems> datasets_;  // the nodes or each axis's faces, and then the variables
  std::vector<CellArray> arrays_;
  std::map<Faces, std::string> shared_faces_;
};

}  // namespace

void write_xdmf(const std::filesystem::path& snapshot_path, const Mesh& mesh,
                const Snapshot& snapshot) {
  WholeFile file(snapshot_path.string() + ".xdmf");
  MeshDescription(snapshot_path.filename().string(), mesh, snapshot).write(file.temporary());
  file.commit();
}

void write_xdmf(const std::filesystem::path& snapshot_path, const Species& species,
                std::int64_t count, Coordinates coordinates, const Snapshot& snapshot) {
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"3.0\">\n<Domain>\n"
      "<Grid Name=\"{}\" GridType=\"Uniform\">\n<Time Value=\"{}\"/>\n"
      "<Topology TopologyType=\"Polyvertex\" NumberOfElements=\"{}\" NodesPerElement=\"1\"/>\n",
      species.name(), snapshot.time, count);
  for (const auto& [name, is_integer, column, components] : species.attributes(internal)) {
    const bool is_converted = name == "position" && coordinates != Coordinates::cartesian;
    const std::string item = fmt::format(
        "<DataItem Dimensions=\"{}{}\" NumberType=\"{}\" Precision=\"{}\" "
        "Format=\"HDF\">{}:/{}</DataItem>",
        count, components > 1 ? fmt::format(" {}", components) : "", is_integer ? "Int" : "Float",
        !is_integer && snapshot.single_precision ? 4 : 8,
        xml_text(snapshot_path.filename().string()),
        particle_dataset_name(species, is_converted ? cartesian_position : name));
    const char* const type = components == 1 ? "Scalar" : components == 3 ? "Vector" : "Matrix";
    text +=
        name == "position"
            ? fmt::format("<Geometry GeometryType=\"XYZ\">{}</Geometry>\n", item)
            : fmt::format(
                  "<Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"Node\">{}</Attribute>\n",
                  name, type, item);
  }
  WholeFile file(snapshot_path.string() + "." + species.name() + ".xdmf");
  write_text(file.temporary(), text + "</Grid>\n</Domain>\n</Xdmf>\n");
  file.commit();
}

}  // namespace meshpack::detail
