#include <meshpack/algorithm/blas.hpp>

std::recursive_mutex& meshpack::detail::blas_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}
