// Sessions, requests and communicators on MPI. A Communicator with no handle makes no MPI call.
#include <meshpack/comm/communicator.hpp>
#include <meshpack/comm/mpi_session.hpp>
#include <meshpack/comm/placement.hpp>

#if MESHPACK_HAS_MPI

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <thread>

#include <fmt/core.h>

#include <meshpack/comm/mpi_status.hpp>
#include <meshpack/comm/task_context.hpp>
#include <meshpack/comm/turn.hpp>

namespace meshpack {
namespace {

using detail::check_mpi;
using detail::mpi_has_ended;

bool mpi_is_running() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0 && !mpi_has_ended();
}

int mpi_count(std::size_t count) {
  if (count > INT_MAX) throw Error(fmt::format("a message of {} items is too long for MPI", count));
  return static_cast<int>(count);
}

MPI_Op mpi_operation(Reduction operation) {
  if (operation == Reduction::sum) return MPI_SUM;
  return operation == Reduction::min ? MPI_MIN : MPI_MAX;
}

int mpi_thread_level() {
  int level = MPI_THREAD_MULTIPLE;
  if (mpi_is_running()) check_mpi(MPI_Query_thread(&level), "asking for its thread level");
  return level;
}

/// One of MPI's collectives, in its blocking form or, in a task, in the one that lets others run.
template <auto blocking, auto starting, class... Arguments>
void collective(MPI_Comm ranks, const char* action, Arguments... arguments) {
  if (!detail::TaskContext::current()) return check_mpi(blocking(arguments..., ranks), action);
  const detail::Turn turn(ranks);
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(starting(arguments..., ranks, &request), action);
  Request(request).wait();
}

MPI_Comm duplicate_of(MPI_Comm original) {
  constexpr const char* action = "duplicating a communicator";
  MPI_Comm copy = MPI_COMM_NULL;
  int size = 1;
  MPI_Comm_size(original, &size);
  if (size == 1 || !detail::TaskContext::current()) {
    check_mpi(MPI_Comm_dup(original, &copy), action);
    return copy;
  }
  const detail::Turn turn(original);
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Comm_idup(original, &copy, &request), action);
  Request(request).wait();
  return copy;
}

/// MPI counts bytes in an int, so a longer message goes in parts, which arrive in their order.
template <class Byte, class Start>
void start_in_parts(std::span<Byte> data, std::vector<MPI_Request>& early, MPI_Request& last,
                    const Start& start) {
  constexpr int part = 1 << 30;
  for (; data.size() > INT_MAX; data = data.subspan(part))
    start(data.data(), part, &early.emplace_back(MPI_REQUEST_NULL));
  start(data.data(), static_cast<int>(data.size()), &last);
}

}  // namespace

bool detail::mpi_allows_concurrent_calls() { return mpi_thread_level() == MPI_THREAD_MULTIPLE; }

bool detail::mpi_allows_this_thread() {
  if (mpi_thread_level() >= MPI_THREAD_SERIALIZED) return true;
  int is_main = 0;
  check_mpi(MPI_Is_thread_main(&is_main), "asking for its main thread");
  return is_main != 0;
}

MpiSession::MpiSession() : owns_mpi_(!mpi_is_running()) {
  if (!owns_mpi_) return;
  if (mpi_has_ended()) throw Error("MPI has been finalized and cannot start again");
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "starting");
}

MpiSession::~MpiSession() {
  if (owns_mpi_) MPI_Finalize();
}

Request::~Request() {
  const auto abandon = [&](MPI_Request& part) {
    if (part == MPI_REQUEST_NULL || mpi_has_ended()) return;
    if (is_receive_) MPI_Cancel(&part);
    MPI_Request_free(&part);
  };
  std::ranges::for_each(early_parts_, abandon);
  abandon(handle_);
}

void Request::swap(Request& other) noexcept {
  std::swap(handle_, other.handle_);
  std::swap(early_parts_, other.early_parts_);
  std::swap(is_receive_, other.is_receive_);
}

bool Request::test() {
  const auto is_done = [](MPI_Request& part) {
    int done = 1;
    if (part != MPI_REQUEST_NULL)
      check_mpi(MPI_Test(&part, &done, MPI_STATUS_IGNORE), "testing a message");
    return done != 0;
  };
  return std::ranges::all_of(early_parts_, is_done) && is_done(handle_);
}

void Request::wait() {
  if (detail::TaskContext* task = detail::TaskContext::current())
    return task->wait_until([this] { return test(); });
  const auto finish = [](MPI_Request& part) {
    if (part != MPI_REQUEST_NULL)
      check_mpi(MPI_Wait(&part, MPI_STATUS_IGNORE), "waiting for a message");
  };
  std::ranges::for_each(early_parts_, finish);
  finish(handle_);
}

struct Communicator::Handle {
  MPI_Comm ranks;

  explicit Handle(MPI_Comm original) : ranks(duplicate_of(original)) {
    MPI_Comm_set_errhandler(ranks, MPI_ERRORS_RETURN);
  }
  ~Handle() {
    if (!mpi_has_ended()) MPI_Comm_free(&ranks);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
};

Communicator::Communicator(MPI_Comm ranks) {
  if (!mpi_is_running()) throw Error("MPI is not running; construct a meshpack::MpiSession first");
  if (ranks == MPI_COMM_NULL) throw Error("this rank is not part of the given MPI communicator");
  handle_ = std::make_shared<Handle>(ranks);
  MPI_Comm_rank(native(), &rank_);
  MPI_Comm_size(native(), &size_);
}

Communicator Communicator::world() {
  return mpi_is_running() ? Communicator(MPI_COMM_WORLD) : Communicator();
}

Communicator Communicator::duplicate() const {
  return handle_ ? Communicator(native()) : Communicator();
}

Communicator Communicator::node() const {
  if (size_ == 1) return duplicate();
  const detail::Turn turn(*this);
  MPI_Comm shared = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(native(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &shared),
            "finding the ranks of a node");
  Communicator result(shared);
  MPI_Comm_free(&shared);
  return result;
}

MPI_Comm Communicator::native() const { return handle_ ? handle_->ranks : MPI_COMM_SELF; }

void Communicator::barrier() const {
  if (size_ > 1) collective<MPI_Barrier, MPI_Ibarrier>(native(), "waiting at a barrier");
}

double Communicator::all_reduce(double value, Reduction operation) const {
  if (size_ == 1) return value;
  collective<MPI_Allreduce, MPI_Iallreduce>(native(), "reducing", MPI_IN_PLACE, &value, 1,
                                            MPI_DOUBLE, mpi_operation(operation));
  return value;
}

void Communicator::all_reduce(std::span<std::int64_t> values, Reduction operation) const {
  if (size_ == 1) return;
  collective<MPI_Allreduce, MPI_Iallreduce>(native(), "reducing", MPI_IN_PLACE, values.data(),
                                            mpi_count(values.size()), MPI_INT64_T,
                                            mpi_operation(operation));
}

std::string Communicator::broadcast(std::string text, int root) const {
  if (size_ == 1) return text;
  const detail::Turn turn(*this);
  std::uint64_t length = text.size();
  collective<MPI_Bcast, MPI_Ibcast>(native(), "broadcasting", &length, 1, MPI_UINT64_T, root);
  text.resize(length);
  collective<MPI_Bcast, MPI_Ibcast>(native(), "broadcasting", text.data(), mpi_count(length),
                                    MPI_CHAR, root);
  return text;
}

void Communicator::gather_items(const void* items, std::size_t count, std::size_t item_size,
                                const std::function<void*(std::size_t)>& make_room) const {
  if (size_ == 1) {
    if (count > 0) std::memcpy(make_room(count), items, count * item_size);
    return;
  }
  const detail::Turn turn(*this);
  // Sizes are checked after they are shared, so that all ranks refuse together.
  const std::uint64_t bytes = count * item_size;
  std::vector<std::uint64_t> all_bytes(size_);
  collective<MPI_Allgather, MPI_Iallgather>(native(), "gathering", &bytes, 1, MPI_UINT64_T,
                                            all_bytes.data(), 1, MPI_UINT64_T);
  const int total = mpi_count(std::reduce(all_bytes.begin(), all_bytes.end()));
  const std::vector<int> lengths(all_bytes.begin(), all_bytes.end());
  std::vector<int> offsets(size_);
  std::exclusive_scan(lengths.begin(), lengths.end(), offsets.begin(), 0);
  collective<MPI_Allgatherv, MPI_Iallgatherv>(native(), "gathering", items, lengths[rank_],
                                              MPI_BYTE, make_room(total / item_size),
                                              lengths.data(), offsets.data(), MPI_BYTE);
}

Request Communicator::send(std::span<const std::byte> data, int to, int tag) const {
  check_address(to, tag);
  Request request;
  start_in_parts(data, request.early_parts_, request.handle_,
                 [&](const std::byte* first, int count, MPI_Request* part) {
                   check_mpi(MPI_Isend(first, count, MPI_BYTE, to, tag, native(), part), "sending");
                 });
  return request;
}

Request Communicator::receive(std::span<std::byte> data, int from, int tag) const {
  check_address(from, tag);
  Request request;
  request.is_receive_ = true;
  start_in_parts(data, request.early_parts_, request.handle_,
                 [&](std::byte* first, int count, MPI_Request* part) {
                   check_mpi(MPI_Irecv(first, count, MPI_BYTE, from, tag, native(), part),
                             "receiving");
                 });
  return request;
}

bool Communicator::meet_within(detail::Internal, std::chrono::duration<double> patience) const {
  if (size_ == 1) return true;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  MPI_Request barrier = MPI_REQUEST_NULL;  // not a Request: a collective may not be abandoned
  check_mpi(MPI_Ibarrier(native(), &barrier), "meeting the other ranks");
  for (int met = 0;;) {
    check_mpi(MPI_Test(&barrier, &met, MPI_STATUS_IGNORE), "meeting the other ranks");
    if (met != 0) return true;
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

void Communicator::abort(int status) const {
  if (handle_) MPI_Abort(native(), status);
  std::_Exit(status);
}

}  // namespace meshpack

#endif
