#include <algorithm>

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

std::optional<SampleFinder::Found> SampleFinder::at(const Vec<2, double>& shares) {
  const auto holds = [&](int number) {
    const SlicePatch& patch = slice_.patches[number];
    return shares[0] >= patch.lower[0] && shares[0] < patch.upper[0] &&
           shares[1] >= patch.lower[1] && shares[1] < patch.upper[1];
  };
  if (last_ < 0 || !holds(last_)) {
    const std::vector<int>& near = squares_[square_of(shares[1]) * side + square_of(shares[0])];
    const auto found = std::ranges::find_if(near, holds);
    if (found == near.end()) return {};
    last_ = *found;
  }
  const SlicePatch& patch = slice_.patches[last_];
  const auto sample = [&](int n) -> std::size_t {
    const double part = (shares[n] - patch.lower[n]) / (patch.upper[n] - patch.lower[n]);
    return min(static_cast<int>(part * patch.samples[n]), patch.samples[n] - 1);
  };
  return Found{last_,
               slice_.values[first_values_[last_] + sample(1) * patch.samples[0] + sample(0)]};
}

}  // namespace meshpack::detail
