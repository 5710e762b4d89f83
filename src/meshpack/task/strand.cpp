#include <thread>

#include <meshpack/core/error.hpp>
#include <meshpack/task/strand.hpp>

namespace meshpack::detail {

bool Strand::poll() {
  if (const auto* event = std::get_if<const Event*>(&wait)) return (*event)->ready();
  if (const auto* request = std::get_if<Request*>(&wait)) {
    if (!may_communicate) {
      throw Error(
          "MPI's thread level does not let this task await a message: mark it with uses_mpi(), "
          "and below MPI_THREAD_SERIALIZED run it from the thread that started MPI");
    }
    return (*request)->test();
  }
  return false;
}

void Strand::finish() {
  while (!advance()) {
    try {
      if (const auto* event = std::get_if<const Event*>(&wait)) {
        (*event)->wait();
      } else if (const auto* request = std::get_if<Request*>(&wait)) {
        (*request)->wait();
      } else if (const auto* callback = std::get_if<Callback>(&wait)) {
        callback->stream->wait();
      } else {
        std::this_thread::yield();
      }
    } catch (...) {
      wait_failure = std::current_exception();
    }
  }
}

}  // namespace meshpack::detail
