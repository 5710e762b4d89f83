// What a run shows to a person, and to a profiler.
#include <gmock/gmock.h>

#include <meshpack/driver/terminal.hpp>

#include "support/shared_folder.hpp"
#include "tube.hpp"

namespace meshpack::test {
namespace {

TEST(ProgressBar, DropsFiguresRatherThanWrap) {
  const std::vector<std::string> figures{"t=1.0", "0:00:10 left", "512 blocks"};
  EXPECT_EQ(detail::progress_bar(0.5, figures, 80),
            "[#####.....]  50%  t=1.0  0:00:10 left  512 blocks");
  EXPECT_EQ(detail::progress_bar(2, figures, 30), "[##########] 100%  t=1.0");
  for (int width = 8; width < 200; ++width)
    EXPECT_LT(std::ssize(detail::progress_bar(0.999, figures, width)), width);
  EXPECT_EQ(detail::duration_text(100 * 3600 + 59.7), "100:01:00");
  EXPECT_EQ(detail::duration_text(std::nan("")), "?");
}

#if MESHPACK_HAS_HDF5

TEST(Labels, EveryKernelIsNamedAndRunsWithinANamedPhase) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::set<std::string> phases;
  static std::set<std::string> strays;
  static int depth = 0;
  const auto note_kernel = [](const char* label, std::uint32_t, std::uint64_t*) {
    const std::string_view name = label;
    const bool named = name.starts_with("meshpack: ") || name.starts_with("boundary ");
    if (!name.starts_with("Kokkos::") && (!named || depth == 0)) strays.emplace(name);
  };
  const tools::EventSet earlier = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(note_kernel);
  tools::set_begin_parallel_reduce_callback(note_kernel);
  tools::set_begin_parallel_scan_callback(note_kernel);
  tools::set_push_region_callback([](const char* label) {
    phases.emplace(label);
    ++depth;
  });
  tools::set_pop_region_callback([] { --depth; });

  const SharedFolder folder;
  const auto set_up = [](Simulation& sim) {
    add_dye(sim, {.conserved = true, .sparse = Sparsity{}});
  };
  EXPECT_EQ(run_tube(set_up, {"-d", folder / ".", "time/nlim=2", "mesh/refinement=adaptive",
                              "mesh/numlevel=2", "refinement0/field=dye", "output0/file_type=rst",
                              "output0/dn=5", "output1/file_type=hdf5", "output1/dn=5",
                              "output2/file_type=hst", "output2/dn=5"}),
            0);
  tools::set_callbacks(earlier);
  EXPECT_THAT(strays, testing::IsEmpty());
  for (const std::string phase : {"initial state", "step", "adapt", "sparse storage", "output",
                                  "write a snapshot", "write a checkpoint", "end"}) {
    EXPECT_THAT(phases, testing::Contains("meshpack: " + phase));
  }
  EXPECT_EQ(depth, 0);
}

#endif

}  // namespace
}  // namespace meshpack::test
