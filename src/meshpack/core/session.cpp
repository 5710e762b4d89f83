#include <meshpack/core/error.hpp>
#include <meshpack/core/session.hpp>
#include <meshpack/core/spaces.hpp>

namespace meshpack {
namespace {

bool kokkos_needs_starting() {
  if (Kokkos::is_finalized()) throw Error("Kokkos has been finalized and cannot start again");
  return !Kokkos::is_initialized();
}

}  // namespace

Session::Session(int& argc, char** argv) : owns_kokkos_(kokkos_needs_starting()) {
  if (owns_kokkos_) Kokkos::initialize(argc, argv);
}

Session::Session() : owns_kokkos_(kokkos_needs_starting()) {
  if (owns_kokkos_) Kokkos::initialize();
}

Session::~Session() {
  if (owns_kokkos_) Kokkos::finalize();
}

}  // namespace meshpack
