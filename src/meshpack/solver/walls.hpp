#pragma once

#include <meshpack/field/pack.hpp>

// Both mirror images of a magnetic field are exact symmetries of a magnetized law, but each suits
// only one kind of wall. Flipping the normal component makes a conductor, and needs a field that
// does not cross it. A field that does must keep that component, and flip the others: then no shear
// acts on the wall, the gas slips along it, and no energy passes.

namespace meshpack::detail {

/// The reflecting ends of the domain, as bits like an AxialVector's.
int reflecting_ends(const MeshSpec& spec);

/// Those that the field on `faces` crosses by more than rounding. Collective; waits for the device.
int crossed_walls(const Stream& stream, const Pack& faces);

}  // namespace meshpack::detail
