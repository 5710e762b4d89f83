#pragma once

namespace meshpack {

/// Kokkos's lifetime. Starts Kokkos unless the program already has, and then also ends it, so it
/// must outlive every other meshpack object. Under MPI, construct an MpiSession first.
class Session {
 public:
  /// If it starts Kokkos, removes the `--kokkos-*` flags from the arguments.
  Session(int& argc, char** argv);
  Session();
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

 private:
  bool owns_kokkos_;
};

}  // namespace meshpack
