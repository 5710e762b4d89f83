// The parts of Communicator that are the same with and without MPI.
#include <exception>

#include <fmt/core.h>

#include <meshpack/comm/communicator.hpp>
#include <meshpack/core/error.hpp>

namespace meshpack {

std::int64_t Communicator::all_reduce(std::int64_t value, Reduction operation) const {
  all_reduce(std::span(&value, 1), operation);
  return value;
}

void Communicator::agree(const std::function<void()>& work) const {
  std::string message;
  std::int64_t verdict = 2 * std::int64_t{size_};  // twice the failed rank, plus one for bad input
  try {
    work();
  } catch (const std::exception& error) {
    message = error.what();
    verdict = 2 * std::int64_t{rank_} + (dynamic_cast<const InputError*>(&error) ? 1 : 0);
  }
  verdict = all_reduce(verdict, Reduction::min);
  const int failed_rank = static_cast<int>(verdict / 2);
  if (failed_rank == size_) return;
  message = broadcast(message, failed_rank);
  if (verdict % 2 == 1) throw InputError(message);
  throw Error(message);
}

void Communicator::check_address(int peer, int tag) const {
  if (tag < 0 || tag > 32767)
    throw Error(fmt::format("a message's tag is from 0 to 32767, not {}", tag));
  if (peer < 0 || peer >= size_ || peer == rank_) {
    throw Error(
        fmt::format("rank {} of {} cannot exchange a message with rank {}", rank_, size_, peer));
  }
}

}  // namespace meshpack
