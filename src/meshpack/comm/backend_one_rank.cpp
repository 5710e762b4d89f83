// Sessions, requests and communicators in a build without MPI, where there is one rank.
#include <meshpack/comm/communicator.hpp>
#include <meshpack/comm/mpi_session.hpp>
#include <meshpack/comm/placement.hpp>

#if !MESHPACK_HAS_MPI

#include <cstdlib>
#include <cstring>

namespace meshpack {

bool detail::mpi_allows_concurrent_calls() { return true; }
bool detail::mpi_allows_this_thread() { return true; }

MpiSession::MpiSession() = default;
MpiSession::~MpiSession() = default;

Request::~Request() = default;
void Request::swap(Request&) noexcept {}
bool Request::test() { return true; }
void Request::wait() {}

Communicator Communicator::world() { return {}; }
Communicator Communicator::duplicate() const { return {}; }
Communicator Communicator::node() const { return {}; }
void Communicator::barrier() const {}
double Communicator::all_reduce(double value, Reduction) const { return value; }
void Communicator::all_reduce(std::span<std::int64_t>, Reduction) const {}
std::string Communicator::broadcast(std::string text, int) const { return text; }
bool Communicator::meet_within(detail::Internal, std::chrono::duration<double>) const {
  return true;
}
void Communicator::abort(int status) const { std::_Exit(status); }

void Communicator::gather_items(const void* items, std::size_t count, std::size_t item_size,
                                const std::function<void*(std::size_t)>& make_room) const {
  if (count > 0) std::memcpy(make_room(count), items, count * item_size);
}

// With one rank no peer is valid, so these two always throw.

Request Communicator::send(std::span<const std::byte>, int to, int tag) const {
  check_address(to, tag);
  return {};
}

Request Communicator::receive(std::span<std::byte>, int from, int tag) const {
  check_address(from, tag);
  return {};
}

}  // namespace meshpack

#endif
