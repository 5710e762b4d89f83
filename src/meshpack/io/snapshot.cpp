#include <meshpack/io/snapshot.hpp>

#if MESHPACK_HAS_HDF5

#include <exception>
#include <optional>

#include <fmt/core.h>

#include <meshpack/exec/memory.hpp>
#include <meshpack/io/phdf_file.hpp>
#include <meshpack/io/whole_file.hpp>
#include <meshpack/io/xdmf.hpp>

namespace meshpack {
namespace {

constexpr std::size_t staging_bytes = 8 << 20;

/// Rank 0's end of a snapshot. After a failure it ignores what it is given, so that the other
/// ranks can finish sending, and throws at the end.
class SnapshotSink {
 public:
  SnapshotSink(const std::filesystem::path& path, const Mesh& mesh, const Snapshot& snapshot)
      : path_(path), whole_(path) {
    attempt([&] { file_.emplace(whole_.temporary(), mesh, snapshot); });
  }

  void write_blocks(int variable, int first_id, int count, const Real* values) {
    attempt([&] { file_->write_blocks(variable, first_id, count, values); });
  }

  void finish(const Mesh& mesh, const Snapshot& snapshot) {
    attempt([&] { file_->close(); });
    if (failure_) throw Error(fmt::format("cannot write {}: {}", path_.string(), *failure_));
    whole_.commit();
    detail::WholeFile description(path_.string() + ".xdmf");
    detail::write_text(description.temporary(),
                       detail::xdmf_text(path_.filename().string(), mesh, snapshot));
    description.commit();
  }

 private:
  template <class Work>
  void attempt(const Work& work) {
    try {
      if (!failure_) work();
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
  }

  std::filesystem::path path_;
  detail::WholeFile whole_;
  std::optional<detail::PhdfFile> file_;
  std::optional<std::string> failure_;
};

/// Moves values from a rank to rank 0, in messages that MPI can count.
void pass_to_root(const Communicator& ranks, int sender, std::span<Real> values) {
  for (std::span<std::byte> rest = std::as_writable_bytes(values); !rest.empty();) {
    const std::span<std::byte> piece = rest.first(min<std::size_t>(rest.size(), 1 << 30));
    (ranks.rank() == 0 ? ranks.receive(piece, sender, 0) : ranks.send(piece, 0, 0)).wait();
    rest = rest.subspan(piece.size());
  }
}

}  // namespace

void write_snapshot(const Stream& stream, Fields& fields, const Snapshot& snapshot,
                    const std::filesystem::path& path) {
  const Mesh& mesh = fields.mesh();
  const Communicator ranks = mesh.communicator().duplicate();
  const auto values_per_block = [&](const Variable& variable) {
    return std::size_t{1} * variable.declaration().components() *
           mesh.block_shape().interior().size();
  };
  std::size_t capacity = 0;
  for (const Variable& variable : snapshot.variables) {
    const std::size_t block = values_per_block(variable);
    capacity =
        max(capacity, max(block, min(staging_bytes / sizeof(Real), block * mesh.total_blocks())));
  }
  DeviceView<Real*> on_device;
  PinnedView<Real*> on_host;
  ranks.agree([&] {
    on_host = detail::allocate<PinnedView<Real*>>(stream, "snapshot", capacity);
    if (!detail::device_is_host)
      on_device = detail::allocate<DeviceView<Real*>>(stream, "snapshot", capacity);
    for (const Variable& variable : snapshot.variables)
      variable.stage(stream, fields, 0, 0, nullptr);  // a check
  });

  std::optional<SnapshotSink> sink;
  if (ranks.rank() == 0) sink.emplace(path, mesh, snapshot);
  for (int n = 0; n < std::ssize(snapshot.variables); ++n) {
    const Variable& variable = snapshot.variables[n];
    const auto batch = static_cast<int>(capacity / values_per_block(variable));
    for (int owner = ranks.rank(); owner < (sink ? ranks.size() : ranks.rank() + 1); ++owner) {
      for (int first = 0; first < mesh.partition().count(owner); first += batch) {
        const int count = min(batch, mesh.partition().count(owner) - first);
        const std::span values(on_host.data(), count * values_per_block(variable));
        if (owner == ranks.rank()) {
          variable.stage(stream, fields, first, count,
                         on_device.data() ? on_device.data() : on_host.data());
          if (on_device.data())
            detail::copy_bytes(stream, on_host.data(), on_device.data(), values.size_bytes());
          stream.wait();
        }
        if (owner != 0) pass_to_root(ranks, owner, values);
        if (sink)
          sink->write_blocks(n, mesh.partition().first(owner) + first, count, values.data());
      }
    }
  }
  ranks.agree([&] {
    if (sink) sink->finish(mesh, snapshot);
  });
}

}  // namespace meshpack

#else

void meshpack::write_snapshot(const Stream&, Fields&, const Snapshot&,
                              const std::filesystem::path& path) {
  throw Error("cannot write " + path.string() + ": this build of meshpack has no HDF5");
}

#endif
