#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <meshpack/exchange/march.hpp>
#include <meshpack/field/reductions.hpp>
#include <meshpack/solver/admissible_prolongation.hpp>
#include <meshpack/solver/completion.hpp>
#include <meshpack/solver/correction.hpp>
#include <meshpack/solver/scalar_kernels.hpp>

namespace meshpack::detail {

/// What the rest of the solver must know of a law.
struct LawTraits {
  int components;
  int magnetic_field;  ///< where that starts in the state, if it has one
  std::optional<Field> faces;
  bool judges;  ///< whether it says which states are admissible
  bool rescues;
  bool reads_beside;
  bool reads_context_in_cells;
  bool has_source;
  bool limits_step;
  bool has_own_method;
  bool curved;   ///< whether these are its kernels for curved and stretched meshes
  int momentum;  ///< where that starts, or -1

  Reach reach() const { return faces || reads_beside ? Reach::all : Reach::faces; }
  /// What a stage is told, given a Scheme's choice. For a law's own method it is anything but `dc`.
  Reconstruction method(Reconstruction chosen) const {
    return has_own_method ? Reconstruction::plm : chosen;
  }
};

/// Every kernel that depends on a law, behind one interface, so that the rest of the solver is
/// compiled once. All but `first_fault` only queue work.
class LawKernels {
 public:
  /// Gives the auxiliary fields, or else the pack that it is given.
  using FindAuxiliary = std::function<Auxiliary(const Stream&, const Pack&)>;

  virtual ~LawKernels() = default;

  virtual LawTraits traits() const = 0;
  /// 0 if that is no Reconstruction.
  virtual int ghosts_needed(Reconstruction chosen) const = 0;
  /// Empty unless the law judges.
  virtual LevelLauncher admissible_prolongation(const FindAuxiliary& auxiliary) const = 0;

  virtual void march(const Stream& stream, const Stage& stage, const BlockList& list) const = 0;
  virtual void interface_fluxes(const Stream& stream, const Stage& stage, bool uses_marks,
                                const TransferRange& transfers,
                                const Endpoints& endpoints) const = 0;
  virtual void mark_troubled_cells(const Stream& stream, const Stage& stage) const = 0;
  virtual void redo_troubled_cells(const Stream& stream, const Stage& stage) const = 0;
  virtual void advance_scalars(const Stream& stream, const Stage& stage) const = 0;
  virtual void scalar_interface_fluxes(const Stream& stream, const Stage& stage,
                                       const TransferRange& transfers,
                                       const Endpoints& endpoints) const = 0;
  virtual void complete(const Stream& stream, const Stage& stage, const Completion& what) const = 0;

  // These look at `stage.out`.
  virtual void measure(const Stream& stream, const Stage& stage) const = 0;
  /// The least `OrderFaults`. Collective.
  virtual Real first_fault(const Stream& stream, const Stage& stage) const = 0;
  /// What the law's `diagnose` says of a conserved state; empty if it has none.
  virtual std::string diagnose(std::span<const Real> conserved) const = 0;

  /// If the law is compiled for any mesh, its kernels for the curved and stretched ones.
  std::shared_ptr<const LawKernels> curved_form;
};

template <class Law, class Methods = BuiltInMethods, class Metric = CartesianMetric>
class KernelsOf : public LawKernels {
 public:
  explicit KernelsOf(const Law& law, std::optional<Field> faces = {}, const Methods& methods = {})
      : law_(law), faces_(std::move(faces)), methods_(methods) {}

  LawTraits traits() const override {
    return {.components = Law::State::size,
            .magnetic_field = magnetic_field_of<Law>(),
            .faces = faces_,
            .judges = Judges<Law>,
            .rescues = Rescues<Law>,
            .reads_beside = ReadsBeside<Law>,
            .reads_context_in_cells = ReadsContextInCells<Law>,
            .has_source = has_source(law_),
            .limits_step = LimitsStep<Law>,
            .has_own_method = !Metric::curved && !std::is_same_v<Methods, BuiltInMethods>,
            .curved = Metric::curved,
            .momentum = momentum_of<Law>()};
  }

  int ghosts_needed(Reconstruction chosen) const override {
    const int depth = depth_of(methods_, traits().method(chosen));
    return depth > 0 && MagnetizedLaw<Law> && ReadsBeside<Law> ? max(depth, 2) : depth;
  }

  LevelLauncher admissible_prolongation(
      [[maybe_unused]] const FindAuxiliary& auxiliary) const override {
    if constexpr (Judges<Law>) {
      return [law = law_, auxiliary](const Stream& stream, const TransferRange& transfers,
                                     const LevelArguments& arguments) {
        if (transfers.count == 0) return;
        cross_levels(stream, "meshpack: prolong", transfers,
                     ProlongTransfer<AdmissibleProlongation<Law>, Family>{
                         {law, auxiliary(stream, arguments.source.pack())}, arguments});
      };
    } else {
      return {};
    }
  }

  void march(const Stream& stream, const Stage& stage, const BlockList& list) const override {
    methods_.visit(stage.reconstruction, [&]<class Method>(const Method& method) {
      const auto march_with = [&]<class Its>(const Its& law) {
        detail::march(stream, "meshpack: fused stage",
                      Discretization<Its, Method, Metric>{{law, stage}, method}, list);
      };
      // Even a branch that is never taken costs a GPU's march registers, and a twentieth of its
      // speed.
      if constexpr (device_is_host || Metric::curved || !SwitchesSource<Law>) {
        march_with(law_);
      } else if (has_source(law_)) {
        march_with(Switched<Law, true>{law_});
      } else {
        march_with(Switched<Law, false>{law_});
      }
    });
  }

  void interface_fluxes(const Stream& stream, const Stage& stage, bool uses_marks,
                        const TransferRange& transfers, const Endpoints& endpoints) const override {
    const int azimuth = azimuth_of(stage.out.mesh().spec().coordinates);
    average_fluxes(stream, transfers, endpoints,
                   InterfaceFlux<AnyMethod>{{{law_, stage}, methods_}, uses_marks},
                   HasMomentum<Law> && azimuth > 0 ? momentum_of<Law>() + azimuth : -1);
  }

  void mark_troubled_cells([[maybe_unused]] const Stream& stream,
                           [[maybe_unused]] const Stage& stage) const override {
    if constexpr (Judges<Law>) {
      queue(stream, "meshpack: mark troubled cells",
            MarkTroubledCells<Law, Metric>{{stage.out, 1024, stage.care}, {law_, stage}});
    }
  }

  void redo_troubled_cells([[maybe_unused]] const Stream& stream,
                           [[maybe_unused]] const Stage& stage) const override {
    if constexpr (Judges<Law>) {
      queue(stream, "meshpack: redo troubled cells",
            RedoTroubledCells<AnyMethod>{{stage.out, 1024, stage.care}, {{law_, stage}, methods_}});
    }
  }

  void advance_scalars(const Stream& stream, const Stage& stage) const override {
    methods_.visit(stage.reconstruction, [&]<class Method>(const Method&) {
      ScalarKernelsBeside<Method, Metric>::advance(stream, stage);
    });
  }

  void scalar_interface_fluxes(const Stream& stream, const Stage& stage,
                               const TransferRange& transfers,
                               const Endpoints& endpoints) const override {
    methods_.visit(stage.reconstruction, [&]<class Method>(const Method&) {
      ScalarKernelsBeside<Method, Metric>::interface_fluxes(stream, stage, transfers, endpoints);
    });
  }

  void complete(const Stream& stream, const Stage& stage, const Completion& what) const override {
    if (stage.rescues && !stage.care)
      return CompleteBlocks<Law, Metric, Rescues<Law>>::launch(stream, {law_, stage}, what);
    CompleteBlocks<Law, Metric, false>::launch(stream, {law_, stage}, what);
  }

  void measure(const Stream& stream, const Stage& stage) const override {
    queue(stream, "meshpack: time step",
          MeasureRates<Law, Metric>{{stage.out, 4096}, {law_, stage}});
  }

  Real first_fault(const Stream& stream, const Stage& stage) const override {
    return min_over_cells(
        stream, "meshpack: find a fault", stage.out,
        OrderFaults<Law, Metric>{{law_, stage}, static_cast<Real>(stage.out.mesh().total_cells())});
  }

  std::string diagnose([[maybe_unused]] std::span<const Real> conserved) const override {
    if constexpr (HasDiagnosis<Law>) {
      return law_.diagnose(load_state<typename Law::State>(conserved.data(), 1));
    } else {
      return {};
    }
  }

 private:
  using AnyMethod = Discretization<Law, Methods, Metric>;
  using Family = std::conditional_t<Metric::curved, CurvedFamily, UniformFamily>;

  template <class Kernel>
  static void queue(const Stream& stream, const char* label, const Kernel& kernel) {
    if (kernel.work.teams() > 0)
      Kokkos::parallel_for(label, teams<BlockWork::threads>(stream, kernel.work.teams()), kernel);
  }

  Law law_;
  std::optional<Field> faces_;
  Methods methods_;
};

/// The kernels of a law, or of a Reconstructed one. A magnetized law comes with its face field.
template <class Law, class Methods, class... Faces>
std::shared_ptr<const LawKernels> kernels_with(const Law& law, const Methods& methods,
                                               const Faces&... faces) {
  check_law<Law>();
  static_assert(!MagnetizedLaw<Law> || sizeof...(faces) == 1,
                "a magnetized law needs a face field too");
  static_assert(MagnetizedLaw<Law> || sizeof...(faces) == 0,
                "a law with a face field needs `magnetic_field` and `electric_field`");
  constexpr Meshes meshes =
      std::is_same_v<Methods, BuiltInMethods> ? meshes_of<Law>() : Meshes::uniform;
  const std::optional<Field> field{faces...};
  std::shared_ptr<const LawKernels> curved;
  if constexpr (meshes != Meshes::uniform)
    curved = std::make_shared<KernelsOf<Law, WeightedMethods, CurvedMetric>>(law, field);
  if constexpr (meshes == Meshes::curved) {
    return curved;
  } else {
    auto uniform = std::make_shared<KernelsOf<Law, Methods>>(law, field, methods);
    uniform->curved_form = std::move(curved);
    return uniform;
  }
}

template <class Law, class... Faces>
std::shared_ptr<const LawKernels> kernels_of(const Law& law, const Faces&... faces) {
  return kernels_with(law, BuiltInMethods{}, faces...);
}

template <class Law, class Method, class... Faces>
std::shared_ptr<const LawKernels> kernels_of(const Reconstructed<Law, Method>& both,
                                             const Faces&... faces) {
  return kernels_with(both.law, OwnMethod<Method>{both.method}, faces...);
}

}  // namespace meshpack::detail
