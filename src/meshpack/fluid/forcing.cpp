#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <tuple>

#include <fmt/core.h>

#include <meshpack/fluid/forcing.hpp>
#include <meshpack/fluid/options.hpp>

namespace meshpack::fluid::detail {
namespace {

constexpr int most_modes = 10'000;
const std::string driving_block = "problem/turbulence/";

/// Wavenumbers count in waves across the longest active side.
class Spectrum {
 public:
  Spectrum(const MeshSpec& domain, double peak) : domain_(domain), peak_(peak) {
    const Vec<3> sides = domain.upper - domain.lower;
    double longest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (domain.active(axis)) longest = std::max<double>(longest, sides[axis]);
    }
    for (int axis = 0; axis < 3; ++axis) unit_[axis] = longest / sides[axis];
  }

  /// The most waves along an axis that have any weight.
  int reach(int axis) const {
    const double most = std::numbers::sqrt2 * peak_ / unit_[axis];
    return domain_.active(axis) ? static_cast<int>(std::min<double>(most, most_modes)) : 0;
  }

  bool resolves(int axis, int waves) const { return 2.0 * std::abs(waves) < domain_.cells[axis]; }

  Forcing::Mode mode(const Index3& waves) const {
    Vec<3, double> k;
    for (int axis = 0; axis < 3; ++axis) k[axis] = unit_[axis] * waves[axis];
    const double ratio = dot(k, k) / (peak_ * peak_);
    return {waves[0] < 0 ? -waves : waves, k / std::sqrt(dot(k, k)),
            std::max(0.0, ratio * (2 - ratio))};
  }

 private:
  const MeshSpec& domain_;
  double peak_;
  Vec<3, double> unit_;
};

std::vector<Forcing::Mode> listed_modes(Deck& deck, const Spectrum& spectrum, int count) {
  deck.require(driving_block + "num_modes", count >= 1 && count <= most_modes,
               fmt::format("must count the deck's modes, from 1 to {}", most_modes));
  std::vector<Forcing::Mode> modes;
  for (int n = 1; n <= count; ++n) {
    Index3 waves;
    for (int axis = 0; axis < 3; ++axis) {
      const std::string key = fmt::format("modes/k_{}_{}", n, axis);
      waves[axis] = deck.get<int>(key, "a mode's waves across the domain");
      deck.require(key, spectrum.resolves(axis, waves[axis]),
                   fmt::format("a wave needs more than two root cells along x{}", axis + 1));
    }
    deck.require(fmt::format("modes/k_{}_0", n), !(waves == Index3{}), "this mode has no wave");
    modes.push_back(spectrum.mode(waves));
  }
  return modes;
}

/// One of each opposite pair.
std::vector<Forcing::Mode> modes_near_peak(const Deck& deck, const Spectrum& spectrum) {
  const std::string key = driving_block + "kpeak";
  const std::string too_many =
      fmt::format("gives more than {} modes; list some in <modes>", most_modes);
  const Index3 reach{spectrum.reach(0), spectrum.reach(1), spectrum.reach(2)};
  deck.require(key,
               (2.0 * reach[0] + 1) * (2 * reach[1] + 1) * (2 * reach[2] + 1) < 10 * most_modes,
               too_many);
  const Box all{-reach, reach + Index3{1, 1, 1}};
  std::vector<Forcing::Mode> modes;
  for (int n = all.size() / 2 + 1; n < all.size(); ++n) {
    const Forcing::Mode mode = spectrum.mode(all[n]);
    if (mode.weight == 0) continue;
    for (int axis = 0; axis < 3; ++axis) {
      deck.require(key, spectrum.resolves(axis, mode.waves[axis]),
                   fmt::format("is too high for the root cells along x{}", axis + 1));
    }
    modes.push_back(mode);
  }
  deck.require(key, modes.size() <= most_modes, too_many);
  return modes;
}

}  // namespace

Forcing::Forcing(Deck& deck, const MeshSpec& domain) {
  const std::string& block = driving_block;
  const Spectrum spectrum(domain,
                          read_positive(deck, block + "kpeak", 2,
                                        "the forcing's peak, in waves across the longest side"));
  correlation_time_ = read_positive(deck, block + "corr_time", 1, "its correlation time");
  seed_ = deck.get_or<std::int64_t>(block + "rseed", 1, "the seed of its random numbers");
  solenoidal_weight_ = deck.get_or(block + "sol_weight", 1.0, "1 for no divergence, 0 for no curl");
  deck.require(block + "sol_weight", solenoidal_weight_ >= 0 && solenoidal_weight_ <= 1,
               "must be from 0 to 1");
  rms_ = deck.get<Real>(block + "accel_rms", "the root mean square of the acceleration");
  deck.require(block + "accel_rms", rms_ >= 0, "cannot be negative");
  const int count = deck.get_or(block + "num_modes", 0,
                                "how many the block modes lists; without it, all near the peak");
  for (int axis = 0; axis < 3; ++axis) active_[axis] = domain.active(axis) ? 1 : 0;
  deck.require(block + "sol_weight", solenoidal_weight_ < 1 || dot(active_, active_) > 1,
               "must be below 1 in one dimension");

  const std::vector<std::string> blocks = deck.blocks_starting_with("modes");
  const bool lists_modes = std::count(blocks.begin(), blocks.end(), "modes") > 0;
  modes_ = lists_modes ? listed_modes(deck, spectrum, count) : modes_near_peak(deck, spectrum);
  deck.require(block + "kpeak",
               std::ranges::any_of(modes_, [](const Mode& mode) { return mode.weight > 0; }),
               "drives only modes below 1.41 times this, and there is none");
  std::sort(modes_.begin(), modes_.end(), [](const Mode& a, const Mode& b) {
    return std::tie(a.waves[0], a.waves[1], a.waves[2]) <
           std::tie(b.waves[0], b.waves[1], b.waves[2]);
  });
}

// The projection is that of Federrath et al. (2010).
std::vector<double> Forcing::draw(std::int64_t count) const {
  std::seed_seq seeds{seed_, seed_ >> 32, count, count >> 32};
  std::mt19937_64 random(seeds);
  std::normal_distribution<double> normal;
  std::vector<double> amplitudes(6 * modes_.size());
  for (std::size_t n = 0; n < 2 * modes_.size(); ++n) {
    const Mode& mode = modes_[n / 2];
    Vec<3, double> part;
    for (int axis = 0; axis < 3; ++axis) part[axis] = active_[axis] * mode.weight * normal(random);
    part = solenoidal_weight_ * part +
           (1 - 2 * solenoidal_weight_) * dot(mode.direction, part) * mode.direction;
    std::ranges::copy(part.values, &amplitudes[3 * n]);
  }
  return amplitudes;
}

void Forcing::advance(std::vector<double>& amplitudes, std::int64_t cycle, double dt) const {
  const double kept = std::exp(-dt / correlation_time_);
  const double added = std::sqrt(-std::expm1(-2 * dt / correlation_time_));
  const std::vector<double> fresh = draw(cycle + 1);
  for (std::size_t n = 0; n < fresh.size(); ++n)
    amplitudes[n] = kept * amplitudes[n] + added * fresh[n];
}

}  // namespace meshpack::fluid::detail
