// Snapshots and checkpoints against a plain HDF5 write of the same bytes, in the present folder.
//
//     [mpirun -n RANKS] bench_dump [CELLS_PER_SIDE [BLOCK_SIDE]]
#include <string>

#include <meshpack/comm.hpp>
#include <meshpack/io.hpp>

#include "median_time.hpp"

#if MESHPACK_HAS_HDF5

#include <hdf5.h>

#include <meshpack/file/whole_file.hpp>

namespace meshpack::bench {
namespace {

const char* const file_name = "bench_dump.h5";

/// One dataset, and one call from values that lie ready in host memory. Collective if the HDF5 is
/// parallel; otherwise it is for one rank.
void write_plainly([[maybe_unused]] const Communicator& ranks, const std::vector<Real>& values,
                   hsize_t first, hsize_t total) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  const hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
#ifdef H5_HAVE_PARALLEL
  if (ranks.size() > 1) {
    H5Pset_fapl_mpio(access, ranks.native(), MPI_INFO_NULL);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
  }
#else
  if (ranks.size() > 1) throw Error("with a serial HDF5, run this on one rank");
#endif
  const hsize_t count = values.size();
  const hid_t file = H5Fcreate(file_name, H5F_ACC_TRUNC, H5P_DEFAULT, access);
  const hid_t in_file = H5Screate_simple(1, &total, nullptr);
  const hid_t in_memory = H5Screate_simple(1, &count, nullptr);
  const hid_t dataset =
      H5Dcreate2(file, "values", H5T_NATIVE_DOUBLE, in_file, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, nullptr, &count, nullptr);
  if (H5Dwrite(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, transfer, values.data()) < 0)
    throw Error("the plain write failed");
  for (const hid_t handle : {dataset, in_memory, in_file, file, transfer, access})
    H5Idec_ref(handle);
}

struct Ramp {
  Pack pack;

  KOKKOS_FUNCTION void operator()(const Cell& cell) const {
    for (int n = 0; n < pack.variables(); ++n)
      pack(cell, n) = n + dot(pack.position(cell), {1, 2, 3});
  }
};

void measure_dumps(const Communicator& ranks, int side, int block) {
  const Stream stream;
  Fields fields(Mesh(ranks, {.cells = {side, side, side}, .block_cells = {block, block, block}}));
  const Field gas = fields.add(stream, "gas", {.components = 5});
  const Pack pack = fields.pack(stream, gas);
  for_each_cell(stream, "ramp", pack, Ramp{pack});
  const Mesh& mesh = fields.mesh();
  const hsize_t per_block = 5ULL * block * block * block;
  const hsize_t total = per_block * mesh.total_blocks();
  const std::vector<Real> values(per_block * mesh.blocks(), 1.5);

  const auto remove_files = [&] {
    ranks.barrier();
    if (ranks.rank() == 0) {
      std::filesystem::remove(file_name);
      std::filesystem::remove(std::string(file_name) + ".xdmf");
    }
    ranks.barrier();
  };
  const auto plain = [&] { write_plainly(ranks, values, per_block * mesh.first_id(), total); };
  struct Way {
    const char* name;
    std::function<void()> write;
    std::vector<double> seconds;
  };
  std::vector<Way> ways{
      {"plain HDF5, left in the cache", plain},
      {"plain HDF5, flushed",
       [&] {
         plain();
         detail::flush_to_disk(file_name);
       }},
      {"snapshot", [&] { write_snapshot(stream, fields, {.variables = {gas}}, file_name); }},
      {"checkpoint", [&] { write_checkpoint(stream, fields, {}, file_name); }},
      {"checkpoint through rank 0",
       [&] { write_checkpoint(stream, fields, {.collective = false}, file_name); }}};
  if (ranks.size() == 1) ways.pop_back();

  // The ways take turns, because a disk's speed drifts.
  constexpr int rounds = 7;
  for (int round = 0; round < rounds; ++round) {
    for (Way& way : ways) {
      remove_files();
      const auto start = std::chrono::steady_clock::now();
      way.write();
      ranks.barrier();
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      way.seconds.push_back(time.count());
    }
  }
  remove_files();
  if (ranks.rank() != 0) return;
  const auto rate = [&](Way& way) {
    std::ranges::sort(way.seconds);
    return 1e-9 * static_cast<double>(total * sizeof(Real)) / way.seconds[rounds / 2];
  };
  for (Way& way : ways) print_figure((std::string(way.name) + ": GB/s").c_str(), rate(way));
  print_figure("snapshot over plain, both flushed", rate(ways[2]) / rate(ways[1]));
  print_figure("checkpoint over plain, both flushed", rate(ways[3]) / rate(ways[1]));
}

}  // namespace
}  // namespace meshpack::bench

int main(int argc, char** argv) {
  const meshpack::MpiSession mpi;
  const meshpack::Session session(argc, argv);
  meshpack::bench::measure_dumps(meshpack::Communicator::world(),
                                 argc > 1 ? std::stoi(argv[1]) : 192,
                                 argc > 2 ? std::stoi(argv[2]) : 16);
}

#else

int main() { std::puts("this build has no HDF5"); }

#endif
