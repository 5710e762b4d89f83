#include <meshpack/exchange/inner_blocks.hpp>

namespace meshpack::detail {

bool is_inner(const Mesh& mesh, int id) {
  return mesh.owns(id) && mesh.topology(internal).around(id).irregular == 0;
}

InnerBlocks find_inner_blocks(const Stream& stream, const Mesh& mesh, Table<int>& table) {
  table.write(stream, std::size_t{InnerBlocks::directions} * mesh.blocks(), [&](int* next) {
    for (int id = mesh.first_id(); mesh.owns(id); ++id) {
      const Topology::Neighbors block = mesh.topology(internal).around(id);
      for_each_in(all_directions(), [&](const Index3& direction) {
        *next++ = block.irregular == 0 ? block.neighbor(direction) - mesh.first_id() : -1;
      });
    }
  });
  return {table.device()};
}

}  // namespace meshpack::detail
