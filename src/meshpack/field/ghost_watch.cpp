#include <algorithm>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/field/ghost_watch.hpp>
#include <meshpack/field/pack_checks.hpp>
#include <meshpack/field/team_loop.hpp>

namespace meshpack::detail {

/// A team takes one component on one block.
template <class Visit>
struct WatchedGhosts {
  const GhostWatch::Storage* storage;
  BlockShape shape;
  Centering centering;
  int components;
  Visit visit;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const GhostWatch::Storage block = storage[team.league_rank() / components];
    const int component = team.league_rank() % components;
    const Box array = widened(shape.padded(), shape, centering);
    const Box own{shape.ghosts, shape.interior().upper + stagger(shape, centering, component)};
    const Index3 strides{1, array.upper[0], array.upper[0] * array.upper[1]};
    Real* const first = block.values + std::ptrdiff_t{component} * array.size();
    for_each_index<Iterations::ordered>(team, array, [&](const Index3& index) {
      if (!own.contains(index)) visit(block, component, index, first + dot(index, strides));
    });
  }
};

struct MarkUnfilled {
  MESHPACK_INLINE void operator()(const GhostWatch::Storage& block, int, const Index3&,
                                  Real* ghost) const {
    if (block.unfilled) *ghost = mark_at(ghost, GhostMark::unfilled);
  }
};

struct ReportRead {
  const char* field;
  int first_id;

  MESHPACK_INLINE void operator()(const GhostWatch::Storage& block, int component,
                                  const Index3& index, const Real* ghost) const {
    if (has_mark(ghost, GhostMark::accessed))
      fail_at(unfilled_ghost_text(), field, component, first_id, {block.block, index});
  }
};

struct SetFluxesShared {
  int* flag;
  int value;

  MESHPACK_INLINE void operator()(std::int64_t) const { *flag = value; }
  void queue(const Stream& stream) const { launch(stream, "meshpack: watch fluxes", 1, *this); }
};

template <class Visit>
void GhostWatch::for_each_ghost(const Stream& stream, const char* label, const Visit& visit) const {
  if (storage_.size() == 0) return;
  const int components = field_.components();
  Kokkos::parallel_for(
      label, teams<128>(stream, static_cast<int>(storage_.size()) * components),
      WatchedGhosts<Visit>{storage_.device(), shape_, field_.centering(), components, visit});
}

GhostWatch::GhostWatch(const Stream& stream, Field field)
    : field_(std::move(field)),
      name_(field_.name()),
      fluxes_shared_(allocate<DeviceView<int*>>(stream, "fluxes shared", 1)) {
  SetFluxesShared{fluxes_shared_.data(), 0}.queue(stream);
}

GhostWatch::~GhostWatch() {
  const Kokkos::Profiling::ScopedRegion region("meshpack: last audit");
  Kokkos::fence("meshpack: before the last audit of a field");
  audit(Stream());
  Stream().wait();
}

void GhostWatch::follow(const Stream& stream, const Mesh& mesh,
                        const std::vector<Storage>& storage) {
  shape_ = mesh.block_shape();
  first_id_ = mesh.first_id();
  storage_.assign(stream, storage);
  if (std::ranges::any_of(storage, &Storage::unfilled)) {
    for_each_ghost(stream, "meshpack: mark unfilled ghosts", MarkUnfilled{});
    SetFluxesShared{fluxes_shared_.data(), 0}.queue(stream);
  }
  stream.wait();
}

void GhostWatch::audit(const Stream& stream) const {
  for_each_ghost(stream, "meshpack: audit ghosts", ReportRead{name(), first_id_});
}

void GhostWatch::note_fill(const Stream& stream) const {
  audit(stream);
  SetFluxesShared{fluxes_shared_.data(), 0}.queue(stream);
}

void GhostWatch::note_shared_fluxes(const Stream& stream) const {
  audit(stream);
  SetFluxesShared{fluxes_shared_.data(), 1}.queue(stream);
}

}  // namespace meshpack::detail
