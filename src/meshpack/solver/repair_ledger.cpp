#include <algorithm>
#include <functional>
#include <iterator>

#include <meshpack/exec/memory.hpp>
#include <meshpack/solver/repair_ledger.hpp>

namespace meshpack::detail {
namespace {

template <class T>
std::vector<T> take_from_device(const Stream& stream, const DeviceView<T*>& view) {
  const std::vector<T> zeros(view.size());
  std::vector<T> values(view.size());
  copy_bytes(stream, values.data(), view.data(), view.size() * sizeof(T));
  copy_bytes(stream, view.data(), zeros.data(), view.size() * sizeof(T));
  stream.wait();
  return values;
}

}  // namespace

RepairLedger::RepairLedger(const Stream& stream, int components)
    : counts_(Kokkos::view_alloc(stream.space(), "repaired cells"), RepairTally::copies),
      added_(Kokkos::view_alloc(stream.space(), "added by repairs"),
             RepairTally::copies * components),
      own_{.added = std::vector<ExactSum>(components)} {}

void RepairLedger::make_room(const Stream& stream, std::int64_t cells) {
  if (room_taken_ + cells > ExactSum::most_additions) gather(stream);
  room_taken_ += cells;
}

void RepairLedger::gather(const Stream& stream) {
  room_taken_ = 0;
  const std::int64_t repaired_before = own_.cells.repaired;
  for (const RepairTally::Counts& counts : take_from_device(stream, counts_)) {
    own_.cells.repaired += counts.repaired;
    own_.cells.redone += counts.redone;
  }
  if (own_.cells.repaired == repaired_before) return;
  const std::vector<ExactSum> copies = take_from_device(stream, added_);
  for (std::size_t n = 0; n < copies.size(); ++n) {
    ExactSum& sum = own_.added[n % own_.added.size()];
    std::ranges::transform(sum.digits, copies[n].digits, sum.digits, std::plus{});
    sum.carry();
  }
}

RepairTotals RepairLedger::totals(const Stream& stream, const Communicator& ranks) {
  gather(stream);
  std::vector<std::int64_t> words{own_.cells.repaired, own_.cells.redone};
  for (const ExactSum& sum : own_.added) std::ranges::copy(sum.digits, std::back_inserter(words));
  ranks.all_reduce(words, Reduction::sum);
  RepairTotals all{{words[0], words[1]}, own_.added};
  for (std::size_t n = 0; n < all.added.size(); ++n) {
    std::copy_n(&words[2 + n * ExactSum::size], ExactSum::size, all.added[n].digits);
    all.added[n].carry();
  }
  return all;
}

void RepairLedger::resume(const Communicator& ranks, const RepairTotals& earlier) {
  if (ranks.rank() == 0) own_ = earlier;
}

}  // namespace meshpack::detail
