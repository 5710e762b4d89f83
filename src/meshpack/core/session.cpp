#include <cstdlib>

#include <meshpack/core/error.hpp>
#include <meshpack/core/session.hpp>
#include <meshpack/core/spaces.hpp>

namespace meshpack {
namespace {

bool kokkos_needs_starting() {
  if (Kokkos::is_finalized()) throw Error("Kokkos has been finalized and cannot start again");
  return !Kokkos::is_initialized();
}

/// Kokkos advises at every start to set OMP_PROC_BIND, which is wrong for ranks that share cores.
/// It finds the variable set for that moment, when OpenMP has read its settings already.
template <class... Arguments>
void start_without_advice(Arguments&... arguments) {
#ifdef KOKKOS_ENABLE_OPENMP
  if (!std::getenv("OMP_PROC_BIND")) {
    setenv("OMP_PROC_BIND", omp_get_proc_bind() == omp_proc_bind_false ? "false" : "true", 0);
    Kokkos::initialize(arguments...);
    unsetenv("OMP_PROC_BIND");
    return;
  }
#endif
  Kokkos::initialize(arguments...);
}

}  // namespace

Session::Session(int& argc, char** argv) : owns_kokkos_(kokkos_needs_starting()) {
  if (owns_kokkos_) start_without_advice(argc, argv);
}

Session::Session() : owns_kokkos_(kokkos_needs_starting()) {
  if (owns_kokkos_) start_without_advice();
}

Session::~Session() {
  if (owns_kokkos_) Kokkos::finalize();
}

}  // namespace meshpack
