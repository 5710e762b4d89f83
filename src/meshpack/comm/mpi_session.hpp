#pragma once

namespace meshpack {

/// MPI's lifetime. Starts MPI unless the program already has, and then also ends it, so it must
/// outlive every other meshpack object. It does nothing in a build without MPI.
class MpiSession {
 public:
  MpiSession();
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;

 private:
  [[maybe_unused]] bool owns_mpi_ = false;
};

}  // namespace meshpack
