#include <algorithm>
#include <limits>
#include <numbers>

#include <fmt/core.h>

#include <meshpack/picture/scale.hpp>

namespace meshpack::detail {
namespace {

/// The least of 1, 2 or 5 times a power of ten that is not below `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

std::string tick_label(double value, int digits) {
  return fmt::format("{:.{}g}", value == 0 ? 0 : value, std::clamp(digits, 5, 16));
}

std::uint8_t srgb_byte(double linear) {
  linear = std::clamp<double>(linear, 0, 1);
  const double encoded =
      linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  return static_cast<std::uint8_t>(std::lround(255 * encoded));
}

}  // namespace

Scale::Scale(double least, double greatest, bool logarithmic, std::optional<double> minimum,
             std::optional<double> maximum)
    : logarithmic_(logarithmic) {
  if (least > greatest) least = greatest = minimum.value_or(maximum.value_or(logarithmic ? 1 : 0));
  lower_ = minimum.value_or(min(least, maximum.value_or(least)));
  upper_ = maximum.value_or(max(greatest, lower_));

  constexpr double tiny = 1e-300;
  constexpr double huge = std::numeric_limits<double>::max();
  const double size = max(std::abs(lower_), std::abs(upper_));
  if (upper_ - lower_ > max(1e-14 * size, tiny)) return;
  const double room = size == 0 ? 1 : max(size / 10, tiny);
  const bool fixed = minimum && maximum;
  if (!minimum) lower_ = max(lower_ - room, logarithmic ? min(lower_, tiny) : -huge);
  if (!maximum || fixed) upper_ = min(upper_ + room, huge);
}

// Halving keeps the difference of any two places finite.
double Scale::place(double value) const { return logarithmic_ ? std::log10(value) : value / 2; }

double Scale::fraction(double value) const {
  if (value <= lower_) return 0;
  if (value >= upper_) return 1;
  const double length = place(upper_) - place(lower_);
  return length > 0 ? (place(value) - place(lower_)) / length : 0.5;
}

std::vector<Tick> Scale::even_ticks(int intervals) const {
  if (lower_ == upper_) return {};
  const double step = round_step(upper_ / intervals - lower_ / intervals);
  const double steps = max(std::abs(lower_), std::abs(upper_)) / step;
  const int digits = 2 + static_cast<int>(std::log10(max<double>(steps, 1)));
  std::vector<Tick> ticks;
  for (auto n = std::llround(std::ceil(lower_ / step - 1e-6)); n <= upper_ / step + 1e-6; ++n)
    ticks.push_back({fraction(n * step), tick_label(n * step, digits)});
  return ticks;
}

std::vector<Tick> Scale::ticks(int intervals) const {
  const double decades = place(upper_) - place(lower_);
  if (!logarithmic_ || decades < 1) return even_ticks(intervals);
  const auto stride = static_cast<int>(round_step(max<double>(decades / intervals, 1)));
  std::vector<Tick> ticks;
  for (auto power = static_cast<int>(std::floor(place(lower_))); power <= place(upper_); ++power) {
    for (const double factor : {1, 2, 5}) {
      if (power % stride != 0 || (factor > 1 && 3 * decades > intervals)) break;
      const double value = factor * std::pow(10, power);
      if (value / lower_ > 1 - 1e-9 && value / upper_ < 1 + 1e-9)
        ticks.push_back({fraction(value), tick_label(value, 1)});
    }
  }
  return ticks;
}

// A helix in the Oklab colour space, in which equal steps look about equally large.
Color color_map(double fraction) {
  using std::numbers::pi;
  const double lightness = 0.2 + 0.77 * fraction;
  const double chroma = 0.07 + 0.115 * std::sin(pi * fraction);
  const double hue = (270 + 195 * fraction) * pi / 180;
  const double a = chroma * std::cos(hue);
  const double b = chroma * std::sin(hue);
  const double l = std::pow(lightness + 0.39634 * a + 0.21580 * b, 3);
  const double m = std::pow(lightness - 0.10556 * a - 0.06385 * b, 3);
  const double s = std::pow(lightness - 0.08948 * a - 1.29149 * b, 3);
  return {srgb_byte(4.07674 * l - 3.30771 * m + 0.23097 * s),
          srgb_byte(-1.26844 * l + 2.60976 * m - 0.34132 * s),
          srgb_byte(-0.00420 * l - 0.70342 * m + 1.70761 * s)};
}

}  // namespace meshpack::detail
