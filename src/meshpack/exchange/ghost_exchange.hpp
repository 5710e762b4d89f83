#pragma once

#include <concepts>
#include <memory>
#include <string>

#include <meshpack/comm/network.hpp>
#include <meshpack/exchange/field_rules.hpp>
#include <meshpack/exchange/flux_correction.hpp>
#include <meshpack/field/fields.hpp>
#include <meshpack/task/coroutine.hpp>

namespace meshpack {
namespace detail {
class Exchanger;
class GhostFill;
}  // namespace detail

/// The ghosts that a fill sets. Pass a Pack for all of its ghosts, or a NeighborhoodPack for those
/// that it points at. With a pack `on` a BlockSet, they are those of its blocks, and some ghosts of
/// the coarser blocks beside them; every rank then passes the set that the same call has made.
class GhostTarget {
 public:
  GhostTarget(const Pack& whole) : pack_(whole) {}
  GhostTarget(const NeighborhoodPack& neighborhood)
      : pack_(neighborhood.pack()), reach_(neighborhood.reach()), in_place_(true) {}

 private:
  friend class GhostExchange;

  Pack pack_;
  Reach reach_ = Reach::all;
  bool in_place_ = false;
};

/// Fills ghost cells from neighbours of any rank and level and from boundary conditions, and
/// carries fluxes across level interfaces. It follows its `Fields`, which must outlive it, through
/// every remesh. Every call that takes a stream is collective. See docs/mesh.md.
class GhostExchange {
 public:
  /// Collective.
  explicit GhostExchange(Fields& fields, const ExchangeOptions& options = {});
  ~GhostExchange();
  GhostExchange(const GhostExchange&) = delete;
  GhostExchange& operator=(const GhostExchange&) = delete;

  /// Says what the boundary of this name does to a field: `condition(u, ghost)` sets the components
  /// of `u(ghost.cell, n)`. It may read `u` on the line from `ghost.nearest` to `ghost.mirror`.
  /// The built-in ones can be replaced, except for "periodic".
  template <std::invocable<const Pack&, const GhostCell&> Condition>
  void add_boundary(const std::string& name, const Field& field, const Condition& condition) {
    rules().add_boundary(name, field, detail::boundary_launcher(name, condition));
  }

  /// Replace how a field goes to a coarser or a finer level, in ghosts and in a remesh. They throw
  /// if the operator does not suit the field, or the blocks of a mesh that can be refined. Every
  /// rank must make the same calls, while no fill of the field is in flight. See docs/levels.md.
  template <Restriction Operator>
  void set_restriction(const Field& field, const Operator& restrict_cells) {
    rules().set_restriction(
        field, detail::restriction_rule(fields().mesh().spec(), field, restrict_cells));
  }
  template <Prolongation Operator>
  void set_prolongation(const Field& field, const Operator& prolong) {
    rules().set_prolongation(field,
                             detail::prolongation_rule(fields().mesh().spec(), field, prolong));
  }

  /// Given a Pack, fills every ghost cell. Given a NeighborhoodPack, fills the few that it reads.
  /// Work queued on `stream` afterwards sees them. It waits for messages, and so on one rank it
  /// does not block. Boundary conditions are told `time`. Staggered fields are synchronized first.
  void fill(const Stream& stream, const GhostTarget& target, Real time = 0);
  /// The same for a coroutine to await, which lets other tasks run while messages are under way.
  Task<> fill_async(Stream stream, GhostTarget target, Real time = 0);

  /// `fill` in two halves, so that work which neither reads the ghosts nor writes these fields
  /// overlaps the messages. Several packs may be in flight; finish them in the same order on every
  /// rank, each on the stream that began it.
  void begin(const Stream& stream, const GhostTarget& target, Real time = 0);
  void finish(const Stream& stream, const GhostTarget& target);

  /// Gives each face, edge or node that blocks share the value of its one owner: the finest of
  /// them, and among equals the highest. On the edge fluxes of constrained transport, this is the
  /// correction at level interfaces. Faces and edges in the axis at a "polar" end get means; see
  /// docs/coordinates.md. It waits for messages as `fill` does.
  void synchronize(const Stream& stream, const Pack& pack);

  /// Flux correction for a scheme of your own. Evaluates `flux(cell, axis)`, the flux through the
  /// cell's lower face, on the fine side of every level interface, and leaves the means in the
  /// coarse blocks' ghosts of `carrier` for `corrected_flux`. The carrier is one field with at
  /// least as many components as the flux, whose ghosts are not needed: usually the one that the
  /// update writes. Do not fill its ghosts before the update has read them. `flux_divergence` does
  /// both steps.
  template <std::invocable<Cell, Axis> Flux>
  void share_fluxes(const Stream& stream, const Pack& carrier, const Flux& flux) {
    run_flux_round(stream, carrier, detail::AverageFluxes<Flux>::State::size,
                   [&](const Stream& on, const detail::TransferRange& transfers,
                       const detail::Endpoints& endpoints) {
                     detail::average_fluxes(on, transfers, endpoints, flux);
                   });
  }

  Fields& fields() const;
  detail::Exchanger& exchanger(detail::Internal) { return *exchanger_; }

 private:
  detail::FieldRules& rules();
  detail::GhostFill& fill_of(const Stream& stream, const GhostTarget& target);
  detail::GhostFill& start_fill(const Stream& stream, const GhostTarget& target, Real time);
  void run_flux_round(const Stream& stream, const Pack& carrier, int components,
                      const detail::FluxLauncher& launcher);

  std::unique_ptr<detail::Exchanger> exchanger_;
};

}  // namespace meshpack
