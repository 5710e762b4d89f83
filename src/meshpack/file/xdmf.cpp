#include <fmt/core.h>

#include <meshpack/file/particle_rows.hpp>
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

/// A part of a dataset: `count` entries from `start` along each of its `extents`.
struct Slab {
  std::string dataset;
  std::string extents;
  std::string start;
  std::string count;
  int rank;
  int precision;
  std::string shape;  ///< as the reader is to see it
  bool is_integer = false;
};

// ParaView's Xdmf3 readers find no values in a standard HyperSlab, and its XDMF reader does not
// know their own notation, `dataset|start:stride:count:extents`. So the item is a standard one that
// also holds that notation as text. Both ignore namespaces and take the first ItemType; only the
// Xdmf3 readers mind its letter case, and so fall back on the text.
std::string slab_item(const Slab& slab) {
  return fmt::format(
      "<DataItem v3:ItemType=\"hyperslab\" v3:Format=\"HDF\" ItemType=\"HyperSlab\" "
      "Dimensions=\"{0}\" NumberType=\"{8}\" Precision=\"{1}\">{2}|{3}:{4}:{5}:{6}"
      "<DataItem Dimensions=\"3 {7}\" NumberType=\"Int\" Format=\"XML\">{3} {4} {5}</DataItem>"
      "<DataItem Dimensions=\"{6}\" NumberType=\"{8}\" Precision=\"{1}\" Format=\"HDF\">{2}"
      "</DataItem></DataItem>",
      slab.shape, slab.precision, xml_text(slab.dataset), slab.start,
      slab.rank == 2 ? "1 1" : "1 1 1 1 1", slab.count, slab.extents, slab.rank,
      slab.is_integer ? "Int" : "Float");
}

}  // namespace

std::string xdmf_text(const std::string& file_name, const Mesh& mesh, const Snapshot& snapshot) {
  const Index3 n = mesh.block_shape().cells;
  const int blocks = mesh.total_blocks();
  const std::string cells = fmt::format("{} {} {}", n[2], n[1], n[0]);
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<Xdmf Version=\"3.0\" xmlns:v3=\"urn:meshpack:xdmf3\">\n<Domain>\n"
      "<Grid Name=\"Mesh\" GridType=\"Collection\" CollectionType=\"Spatial\">\n"
      "<Time Value=\"{}\"/>\n",
      snapshot.time);
  for (int id = 0; id < blocks; ++id) {
    text += fmt::format(
        "<Grid Name=\"{}\" GridType=\"Uniform\">\n<Topology TopologyType=\"3DRectMesh\" "
        "Dimensions=\"{} {} {}\"/>\n"
        "<Geometry GeometryType=\"VXVYVZ\">\n",
        id, n[2] + 1, n[1] + 1, n[0] + 1);
    for (int axis = 0; axis < 3; ++axis) {
      const std::string faces = std::to_string(n[axis] + 1);
      text += slab_item({fmt::format("{}:/Locations/{}", file_name, "xyz"[axis]),
                         fmt::format("{} {}", blocks, faces), fmt::format("{} 0", id), "1 " + faces,
                         2, 8, faces}) +
              "\n";
    }
    text += "</Geometry>\n";
    for (const Variable& variable : snapshot.variables) {
      const Field& field = variable.declaration();
      if (field.staggered()) continue;  // ParaView's grids hold no values on faces or edges
      const bool is_integer = field.properties().integer;
      for (int component = 0; component < field.components(); ++component) {
        text += fmt::format(
            "<Attribute Name=\"{}\" Center=\"Cell\">{}</Attribute>\n",
            xml_text(field.component_name(component)),
            slab_item({file_name + ":/" + field.name(),
                       fmt::format("{} {} {}", blocks, field.components(), cells),
                       fmt::format("{} {} 0 0 0", id, component), "1 1 " + cells, 5,
                       snapshot.single_precision && !is_integer ? 4 : 8, cells, is_integer}));
      }
    }
    text += "</Grid>\n";
  }
  return text + "</Grid>\n</Domain>\n</Xdmf>\n";
}

std::string xdmf_text(const std::string& file_name, const Species& species, std::int64_t count,
                      const Snapshot& snapshot) {
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"3.0\">\n<Domain>\n"
      "<Grid Name=\"{}\" GridType=\"Uniform\">\n<Time Value=\"{}\"/>\n"
      "<Topology TopologyType=\"Polyvertex\" NumberOfElements=\"{}\" NodesPerElement=\"1\"/>\n",
      species.name(), snapshot.time, count);
  for (const auto& [name, is_integer, column, components] : species.attributes(internal)) {
    const std::string item = fmt::format(
        "<DataItem Dimensions=\"{}{}\" NumberType=\"{}\" Precision=\"{}\" "
        "Format=\"HDF\">{}:/{}</DataItem>",
        count, components > 1 ? fmt::format(" {}", components) : "", is_integer ? "Int" : "Float",
        !is_integer && snapshot.single_precision ? 4 : 8, xml_text(file_name),
        particle_dataset_name(species, name));
    const char* const type = components == 1 ? "Scalar" : components == 3 ? "Vector" : "Matrix";
    text +=
        name == "position"
            ? fmt::format("<Geometry GeometryType=\"XYZ\">{}</Geometry>\n", item)
            : fmt::format(
                  "<Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"Node\">{}</Attribute>\n",
                  name, type, item);
  }
  return text + "</Grid>\n</Domain>\n</Xdmf>\n";
}

}  // namespace meshpack::detail
