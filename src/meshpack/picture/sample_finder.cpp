#include <meshpack/picture/sample_finder.hpp>

namespace meshpack::detail {

SampleFinder::SampleFinder(const Samples& slice)
    : slice_(slice), squares_(std::size_t{side} * side) {
  std::size_t values = 0;
  for (int n = 0; n < std::ssize(slice.patches); ++n) {
    const SlicePatch& patch = slice.patches[n];
    first_values_.push_back(values);
    values += static_cast<std::size_t>(patch.samples[0]) * patch.samples[1];
    for (int j = square_of(patch.lower[1]); j <= square_of(patch.upper[1]); ++j) {
      for (int i = square_of(patch.lower[0]); i <= square_of(patch.upper[0]); ++i)
        squares_[j * side + i].push_back(n);
    }
  }
}

std::optional<SampleFinder::Found> SampleFinder::at(const Vec<2, double>& shares) const {
  for (const int number : squares_[square_of(shares[1]) * side + square_of(shares[0])]) {
    const SlicePatch& patch = slice_.patches[number];
    const auto holds = [&](int n) {
      return shares[n] >= patch.lower[n] && shares[n] < patch.upper[n];
    };
    if (!holds(0) || !holds(1)) continue;
    const auto sample = [&](int n) -> std::size_t {
      const double part = (shares[n] - patch.lower[n]) / (patch.upper[n] - patch.lower[n]);
      return min(static_cast<int>(part * patch.samples[n]), patch.samples[n] - 1);
    };
    return Found{number,
                 slice_.values[first_values_[number] + sample(1) * patch.samples[0] + sample(0)]};
  }
  return {};
}

}  // namespace meshpack::detail
