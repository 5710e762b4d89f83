#include <algorithm>
#include <bit>
#include <list>
#include <map>
#include <mutex>
#include <tuple>

#include <meshpack/core/error.hpp>
#include <meshpack/core/numbers.hpp>
#include <meshpack/exec/event.hpp>
#include <meshpack/exec/memory_pool.hpp>

namespace meshpack {
namespace {

// Four sizes to each doubling: a block is reused for similar requests, and wastes at most a fifth.
std::size_t block_size(std::size_t count, std::size_t item_size) {
  if (count > PTRDIFF_MAX / 2 / item_size) {
    throw Error("a Buffer cannot have that many items; is the count negative?");
  }
  const std::size_t bytes = std::max<std::size_t>(count * item_size, 256);
  const std::size_t step = std::bit_floor(bytes) / 4;
  return detail::divide_up(bytes, step) * step;
}

}  // namespace

struct detail::Lease::Block {
  Block(const Stream& first_stream, MemoryKind its_kind, std::size_t its_bytes)
      : stream(first_stream),
        kind(its_kind),
        bytes(its_bytes),
        data(allocate_bytes(stream.device(), kind, bytes)) {}
  ~Block() { free_bytes(kind, data, bytes); }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  Stream stream;  // that it was last taken for
  MemoryKind kind;
  std::size_t bytes;
  void* data;
  bool leased = false;
  Event returned;
  std::weak_ptr<void> recording;

  bool available() const { return !leased && recording.expired(); }
  bool unused() const { return available() && returned.ready(); }
};

class detail::BlockCache {
 public:
  using Block = Lease::Block;

  Block& take(const Stream& stream, MemoryKind kind, std::size_t bytes) {
    const bool recording = is_recording(stream);
    const std::scoped_lock lock(mutex_);
    std::list<Block>& blocks = blocks_[{kind, stream.device(), bytes}];
    auto block = blocks.end();
    // A stream's order protects its own earlier work; but not from the host, nor from a recording,
    // which may be launched anywhere.
    if (kind == MemoryKind::device && !recording) {
      block = std::find_if(blocks.begin(), blocks.end(), [&](const Block& candidate) {
        return candidate.available() && candidate.stream == stream;
      });
    }
    if (block == blocks.end()) {
      block = std::find_if(blocks.begin(), blocks.end(), std::mem_fn(&Block::unused));
    }
    if (block == blocks.end()) block = blocks.emplace(blocks.end(), stream, kind, bytes);
    if (recording) block->recording = recording_lifetime(stream);
    block->stream = stream;
    block->leased = true;
    return *block;
  }

  void give_back(Block& block) {
    const std::scoped_lock lock(mutex_);
    if (!is_recording(block.stream)) {
      block.returned.record(block.stream);
    } else if (block.recording.expired()) {
      block.recording = recording_lifetime(block.stream);
    }
    block.leased = false;
  }

  std::size_t reserved_bytes() {
    const std::scoped_lock lock(mutex_);
    std::size_t total = 0;
    for (const auto& [key, blocks] : blocks_) total += std::get<std::size_t>(key) * blocks.size();
    return total;
  }

  void trim() {
    const std::scoped_lock lock(mutex_);
    for (auto& [key, blocks] : blocks_) blocks.remove_if(std::mem_fn(&Block::unused));
  }

 private:
  std::mutex mutex_;
  std::map<std::tuple<MemoryKind, int, std::size_t>, std::list<Block>> blocks_;
};

detail::Lease::Lease(const Stream& stream, std::shared_ptr<BlockCache> cache, MemoryKind kind,
                     std::size_t count, std::size_t item_size)
    : cache_(std::move(cache)), count_(count) {
  if (!cache_) throw Error("this MemoryPool has been moved from");
  if (count > 0) block_ = &cache_->take(stream, kind, block_size(count, item_size));
}

detail::Lease::~Lease() {
  try {
    if (block_) cache_->give_back(*block_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The device or a recording has failed, which its next use reports. The block is not reused.
  }
}

void detail::Lease::swap(Lease& other) noexcept {
  std::swap(cache_, other.cache_);
  std::swap(block_, other.block_);
  std::swap(count_, other.count_);
}

void* detail::Lease::data() const { return block_ ? block_->data : nullptr; }

MemoryPool::MemoryPool() : cache_(std::make_shared<detail::BlockCache>()) {}

std::size_t MemoryPool::reserved_bytes() const { return cache_ ? cache_->reserved_bytes() : 0; }

void MemoryPool::trim() {
  if (cache_) cache_->trim();
}

}  // namespace meshpack
