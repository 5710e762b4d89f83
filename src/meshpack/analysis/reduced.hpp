#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <meshpack/exec/memory_pool.hpp>
#include <meshpack/file/variable.hpp>

namespace meshpack {

/// All components of a variable that has values in cells, or `only` one of them.
struct Components {
  Components(Variable its_variable, std::optional<int> one = {})
      : variable(std::move(its_variable)), only(one) {}
  Components(const Field& field, std::optional<int> one = {}) : variable(field), only(one) {}

  Variable variable;
  std::optional<int> only;
};

/// The cells that a plane cuts, as an image. A pixel has the mean over its area.
struct Slice {
  std::vector<Components> variables;
  /// The plane's normal. By default the last inactive axis, or else x3.
  std::optional<Axis> axis{};
  /// Where it cuts that axis; by default in the middle. On a face it takes the cells above.
  std::optional<Real> position{};
  /// The level whose cells are the pixels; by default the finest that the mesh may reach.
  std::optional<int> level{};
};

/// Integrals along an axis, as an image. `axis` and `level` are those of a Slice.
struct Projection {
  std::vector<Components> variables;
  std::optional<Axis> axis{};
  std::optional<int> level{};
  /// One component. With it, a pixel has the weighted mean instead.
  std::optional<Components> weight{};
};

/// Each bin includes its lower edge, and the last one its upper edge too.
struct Bins {
  std::optional<int> count{};
  std::optional<double> minimum{};
  std::optional<double> maximum{};
  bool log_scale = false;
};

/// Means in bins of a coordinate. A cell counts wholly in the bin of its centre.
struct Profile {
  std::vector<Components> variables;
  /// Without one, the coordinate is the distance from `center` along the active axes.
  std::optional<Axis> axis{};
  Vec<3> center{};
  /// By default they span the domain, and are as many as the root cells along the axis, or for a
  /// distance those along a radius, or half of those along the longest side.
  Bins bins{};
  /// One component, which multiplies each cell's volume.
  std::optional<Components> weight{};
};

/// The volume, or the integral of `weight`, in bins of the values of one or two components.
struct Histogram {
  std::vector<Components> variables;
  /// For each component, or one for both. By default 64 bins span the values of the moment.
  std::vector<Bins> bins{{}};
  std::optional<Components> weight{};
};

/// What a mesh can be reduced to.
using Analysis = std::variant<Slice, Projection, Profile, Histogram>;

/// The result of an Analysis.
struct Reduced {
  struct Dimension {
    std::string name;  ///< of an axis or a component, or "radius"
    std::vector<double> edges;
    bool log_scale = false;
  };

  std::string kind;  ///< "slice", "projection", "profile" or "histogram"
  /// One or two. An image has its two axes in rising order, and one pixel along an inactive one.
  std::vector<Dimension> dimensions{};
  /// By the components' names, with the first dimension fastest; zero where the weight is. A
  /// profile also has the "weight" in each bin, and a histogram nothing else.
  std::map<std::string, std::vector<double>> values{};
  /// The weight that falls in no bin of those two.
  std::optional<double> outside{};
  Coordinates coordinates = Coordinates::cartesian;  ///< of the mesh
};

/// Sums on the device, and gives every rank the whole result. Its bits depend neither on the ranks
/// and threads nor on the size of the blocks. Collective, and waits for the device. All ranks throw
/// an InputError if the analysis does not fit the mesh or the memory. See docs/analysis.md.
Reduced analyze(const Stream& stream, Fields& fields, const Analysis& analysis);
/// The same with its workspace from a pool, which saves a GPU the allocations of every later call.
Reduced analyze(const Stream& stream, MemoryPool& memory, Fields& fields, const Analysis& analysis);

/// Writes rank 0's result to an HDF5 file, which appears under its name only when it is whole.
/// Collective; if it fails, all ranks throw.
void write_reduced(const Communicator& ranks, const Reduced& reduced, double time,
                   const std::filesystem::path& path);

}  // namespace meshpack
