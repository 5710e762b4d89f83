#pragma once

#include <optional>
#include <span>
#include <string>

#include <meshpack/field/reductions.hpp>
#include <meshpack/solver/face_kernels.hpp>
#include <meshpack/solver/host_kernel.hpp>
#include <meshpack/solver/magnetic_host_kernel.hpp>
#include <meshpack/solver/magnetic_tile_kernel.hpp>
#include <meshpack/solver/tile_kernel.hpp>

namespace meshpack::detail {

/// Every kernel that depends on a law, behind one interface, so that the rest of the solver is
/// compiled once. All but `first_fault` only queue work.
class LawKernels {
 public:
  virtual ~LawKernels() = default;

  virtual int components() const = 0;
  /// The magnetic field of a magnetized law.
  virtual std::optional<Field> faces() const = 0;
  /// Where that field starts in the state.
  virtual int magnetic_field() const = 0;
  /// Empty unless the law says which states are admissible.
  virtual LevelLauncher admissible_prolongation() const = 0;

  virtual void fused_stage(const Stream& stream, const Stage& stage,
                           const BlockList& list) const = 0;
  /// `troubled` may be null.
  virtual void interface_fluxes(const Stream& stream, const Stage& stage,
                                const NeighborhoodPack* troubled, const TransferRange& transfers,
                                const Endpoints& endpoints) const = 0;
  virtual void mark_trouble(const Stream& stream, const Pack& trial,
                            const Pack& troubled) const = 0;
  virtual void redo_trouble(const Stream& stream, const Stage& trial,
                            const NeighborhoodPack& troubled, const Pack& out) const = 0;
  virtual void measure(const Stream& stream, const Pack& state, StepControl* control) const = 0;
  /// See CenterField.
  virtual void center_field(const Stream& stream, const Pack& cells, const Pack& faces,
                            Repair repairs, const RepairTally& tally,
                            StepControl* control) const = 0;
  /// The least `RankFault`. Collective.
  virtual Real first_fault(const Stream& stream, const Pack& state) const = 0;
  /// What the law's `diagnose` says of a conserved state; empty if it has none.
  virtual std::string diagnose(std::span<const Real> conserved) const = 0;
};

template <class Law>
class KernelsOf : public LawKernels {
 public:
  explicit KernelsOf(const Law& law) : law_(law) {
    check_law<Law>();
    static_assert(!MagnetizedLaw<Law>, "a magnetized law needs a face field too");
  }
  KernelsOf(const Law& law, const Field& faces) : law_(law), faces_(faces) {
    check_law<Law>();
    static_assert(MagnetizedLaw<Law>,
                  "a law with a face field needs `magnetic_field` and `electric_field`");
  }

  int components() const override { return Law::State::size; }
  std::optional<Field> faces() const override { return faces_; }
  int magnetic_field() const override {
    if constexpr (MagnetizedLaw<Law>) {
      return Law::magnetic_field;
    } else {
      return -1;
    }
  }

  LevelLauncher admissible_prolongation() const override {
    if constexpr (HasAdmissible<Law>) {
      return prolongation_launcher(AdmissibleProlongation<Law>{law_});
    } else {
      return {};
    }
  }

  void fused_stage(const Stream& stream, const Stage& stage, const BlockList& list) const override {
    switch (stage.reconstruction) {
      case Reconstruction::dc:
        return launch_stage<PiecewiseConstant>(stream, stage, list);
      case Reconstruction::plm:
        return launch_stage<PiecewiseLinear>(stream, stage, list);
      case Reconstruction::ppm:
        return launch_stage<PiecewiseParabolic>(stream, stage, list);
    }
  }

  void interface_fluxes(const Stream& stream, const Stage& stage, const NeighborhoodPack* troubled,
                        const TransferRange& transfers, const Endpoints& endpoints) const override {
    average_fluxes(stream, transfers, endpoints, face_flux(stage, troubled));
  }

  void mark_trouble(const Stream& stream, const Pack& trial, const Pack& troubled) const override {
    if constexpr (HasAdmissible<Law>) {
      for_each_cell(stream, "meshpack: mark troubled cells", trial,
                    MarkTrouble<Law>{law_, trial, troubled});
    }
  }

  void redo_trouble(const Stream& stream, const Stage& trial, const NeighborhoodPack& troubled,
                    const Pack& out) const override {
    if constexpr (HasAdmissible<Law>) {
      for_each_cell(stream, "meshpack: redo troubled cells", out,
                    RedoTrouble<Law>{face_flux(trial, &troubled), trial, out});
      if constexpr (MagnetizedLaw<Law>) {
        for_each_element(stream, "meshpack: redo troubled edges", trial.faces.edges,
                         RedoEdges<Law>{face_flux(trial, &troubled), trial.faces.edges});
      }
    }
  }

  void measure(const Stream& stream, const Pack& state, StepControl* control) const override {
    const PackWork work(state, state.shape().interior(), 4096);
    if (work.teams() == 0) return;
    Kokkos::parallel_for("meshpack: time step", teams<PackWork::threads>(stream, work.teams()),
                         MeasureRates<Law>{work, {law_, state}, control});
  }

  void center_field([[maybe_unused]] const Stream& stream, [[maybe_unused]] const Pack& cells,
                    [[maybe_unused]] const Pack& faces, [[maybe_unused]] Repair repairs,
                    [[maybe_unused]] const RepairTally& tally,
                    [[maybe_unused]] StepControl* control) const override {
    if constexpr (MagnetizedLaw<Law>) {
      const PackWork work(cells, cells.shape().interior(), 2048);
      if (work.teams() == 0) return;
      Kokkos::parallel_for("meshpack: centre the magnetic field",
                           teams<PackWork::threads, 2>(stream, work.teams()),
                           CenterField<Law>{work, law_, cells, faces, repairs, tally, control});
    }
  }

  Real first_fault(const Stream& stream, const Pack& state) const override {
    return min_over_cells(
        stream, "meshpack: find a fault", state,
        RankFault<Law>{{law_, state}, static_cast<Real>(state.mesh().total_cells())});
  }

  std::string diagnose([[maybe_unused]] std::span<const Real> conserved) const override {
    if constexpr (HasDiagnosis<Law>) {
      return law_.diagnose(load_state<typename Law::State>(conserved.data(), 1));
    } else {
      return {};
    }
  }

 private:
  template <class Method>
  void launch_stage(const Stream& stream, const Stage& stage, const BlockList& list) const {
    if constexpr (device_is_host) {
      using March = std::conditional_t<MagnetizedLaw<Law>, MagneticMarch<Law, Method>,
                                       HostMarch<Law, Method>>;
      launch_marches<March>(stream, law_, stage, list);
    } else if constexpr (MagnetizedLaw<Law>) {
      launch_magnetic_tile_stage<Law, Method>(stream, face_flux(stage, nullptr), stage, list);
    } else {
      launch_tile_stage<Law, Method>(stream, law_, stage, list);
    }
  }

  FaceFlux<Law> face_flux(const Stage& stage, const NeighborhoodPack* troubled) const {
    return {law_,
            stage.in,
            stage.reconstruction,
            troubled != nullptr,
            troubled ? *troubled : NeighborhoodPack(),
            stage.faces.in};
  }

  Law law_;
  std::optional<Field> faces_;
};

}  // namespace meshpack::detail
