#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <tuple>
#include <vector>

#include <meshpack/comm/transport.hpp>
#include <meshpack/exec/table.hpp>

namespace meshpack::detail::mg {

/// Jobs for a kernel, some of which write or read a part of a message. A Job has an int `message`,
/// which is set to where that part starts, and is negative for the others.
template <class Job>
class JobRound {
 public:
  /// Both ends of a message give each of its jobs the same `order`, and count of `values`.
  struct Part {
    int rank;
    std::array<int, 3> order;
    int values;
    Job job;
  };
  struct Plan {
    std::vector<Job> local;
    std::vector<Part> sends;
    std::vector<Part> receives;
  };
  struct Jobs {
    const Job* first;
    int count;
    Real* message;
  };

  /// Collective.
  explicit JobRound(Network& network) : transport_(network) {}

  Transport* transport() { return &transport_; }

  /// For `Transport::connect`.
  void reserve(const Stream& stream, Plan plan) {
    std::vector<Job>& jobs = plan.local;
    starts_ = {0, static_cast<int>(jobs.size())};
    const auto append = [&](std::vector<Part>& parts, bool incoming) {
      std::ranges::sort(parts, {},
                        [](const Part& part) { return std::tie(part.rank, part.order); });
      std::vector<Transport::Message> messages;
      int offset = 0;
      for (Part& part : parts) {
        if (messages.empty() || messages.back().rank != part.rank) {
          messages.push_back({part.rank, 0});
          if (incoming) starts_.push_back(static_cast<int>(jobs.size()));
          if (incoming) offset = 0;
        }
        part.job.message = offset;
        offset += part.values;
        messages.back().bytes += part.values * sizeof(Real);
        jobs.push_back(part.job);
      }
      return messages;
    };
    const std::vector<Transport::Message> sends = append(plan.sends, false);
    const std::vector<Transport::Message> receives = append(plan.receives, true);
    starts_.push_back(static_cast<int>(jobs.size()));
    jobs_.assign(stream, jobs);
    transport_.reserve(stream, sends, receives);
  }

  /// Calls `produce(jobs)` for those that send, and for the local ones while the messages travel;
  /// and then `consume(jobs)` for each message that arrives. On one rank it does not block.
  template <class Produce, class Consume>
  void run(const Stream& stream, const Produce& produce, const Consume& consume) {
    if (transport_.idle()) return produce(range(0, nullptr));
    produce(range(1, transport_.begin(stream)));
    transport_.send(stream);
    transport_.try_post();
    produce(range(0, nullptr));
    transport_.finish(stream, [&](int n, const std::byte* bytes) { consume(range(2 + n, bytes)); });
  }

 private:
  Jobs range(int n, const std::byte* bytes) const {
    // Those who consume a message only read it.
    return {jobs_.device() + starts_[n], starts_[n + 1] - starts_[n],
            reinterpret_cast<Real*>(const_cast<std::byte*>(bytes))};
  }

  Transport transport_;
  Table<Job> jobs_{"multigrid jobs"};
  std::vector<int> starts_;  // of the local jobs, those that send, each message's, and the end
};

}  // namespace meshpack::detail::mg
