#pragma once

#include <meshpack/core/config.hpp>

#if MESHPACK_HAS_MPI
#include <string>

#include <mpi.h>

#include <meshpack/core/error.hpp>

namespace meshpack::detail {

inline void check_mpi(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw Error(std::string("MPI failed while ") + action + ": " + text);
}

inline bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

}  // namespace meshpack::detail
#endif
