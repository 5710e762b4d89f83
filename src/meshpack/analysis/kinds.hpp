#pragma once

#include <meshpack/analysis/cell_rows.hpp>

// What each kind of Analysis provides.

namespace meshpack::detail {

/// What an analysis asks of a mesh.
struct Demand {
  std::vector<OneComponent> results;  ///< that get an entry under their own name
  std::vector<OneComponent> inputs;   ///< all that it reads
  double sums;
  std::string size;  ///< such as "64 by 64 pixels"
};

/// Each throws an InputError if no mesh of this description has such a result.
Demand demand_of(const Slice& slice, const MeshSpec& spec);
Demand demand_of(const Projection& projection, const MeshSpec& spec);
Demand demand_of(const Profile& profile, const MeshSpec& spec);
Demand demand_of(const Histogram& histogram, const MeshSpec& spec);
/// It also refuses results that would share a name.
Demand checked_demand(const Analysis& analysis, const MeshSpec& spec);

/// Throws an InputError unless so many ranks, which share these bytes, can each hold the sums.
void check_room(const Demand& demand, int sharers, double bytes);

/// The rows are those of the demand's inputs. Collective.
Reduced reduce_to(const Slice& slice, CellRows& rows);
Reduced reduce_to(const Projection& projection, CellRows& rows);
Reduced reduce_to(const Profile& profile, CellRows& rows);
Reduced reduce_to(const Histogram& histogram, CellRows& rows);

/// `count` even steps from `lower` to `upper`, which are the first and the last exactly.
std::vector<double> even_edges(double lower, double upper, int count);

}  // namespace meshpack::detail
