#include <algorithm>

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <meshpack/adapt/tagger.hpp>
#include <meshpack/exec/memory.hpp>

namespace meshpack::detail {

struct ClearVerdict {
  Verdict* verdicts;
  MESHPACK_INLINE void operator()(std::int64_t block) const { verdicts[block] = 0; }
};

std::vector<int> finest_families(const Mesh& mesh, std::span<const BlockKey> keys) {
  const BlockTree& tree = mesh.tree(internal);
  const int level = mesh.finest_level();
  std::vector<int> firsts;
  if (level == 0 || level < mesh.spec().max_level) return firsts;
  for (int block = 0; block + tree.siblings() <= std::ssize(keys); ++block) {
    if (keys[block].level != level || tree.sibling_number(keys[block]) != 0) continue;
    firsts.push_back(block);
    block += tree.siblings() - 1;
  }
  return firsts;
}

std::vector<Tag> Tagger::tag(const Stream& stream, GhostExchange& ghosts, Real time,
                             Tagging tagging) {
  Fields& fields = ghosts.fields();
  const std::size_t blocks = fields.mesh().blocks();
  std::vector<Tag> tags(blocks, Tag::keep);
  if (criteria.empty()) return tags;

  const Kokkos::Profiling::ScopedRegion region("meshpack: tag");
  fill_ghosts(stream, ghosts, time);
  if (mesh_ != fields.mesh()) follow(stream, fields.mesh());
  if (blocks == 0) return tags;

  std::swap(verdicts_, earlier_);
  launch(stream, "meshpack: clear verdicts", fields.mesh().blocks(),
         ClearVerdict{verdicts_.data()});
  const auto run = [&](TagArguments::Pass pass) {
    for (const Criterion& criterion : criteria) {
      criterion.launch_(stream, fields,
                        {pass, time, verdicts_.data(), earlier_.data(), families_.device(),
                         static_cast<int>(families_.size())});
    }
  };
  if (tagging == Tagging::for_remesh && families_.size() > 0) run(TagArguments::Pass::witnesses);
  run(TagArguments::Pass::cells);
  copy_bytes(stream, on_host_.data(), verdicts_.data(), blocks * sizeof(Verdict));
  stream.wait();
  std::transform(on_host_.data(), on_host_.data() + blocks, tags.begin(), [](Verdict verdict) {
    return finding_in(verdict) == Finding::wants_refining ? Tag::refine
           : finding_in(verdict) == Finding::may_coarsen  ? Tag::coarsen
                                                          : Tag::keep;
  });
  return tags;
}

void Tagger::fill_ghosts(const Stream& stream, GhostExchange& ghosts, Real time) const {
  Fields& fields = ghosts.fields();
  std::vector<Field> filled;
  for (const bool in_place : {false, true}) {
    for (const Criterion& criterion : criteria) {
      if (criterion.in_place_ != in_place) continue;
      const auto is_filled = [&](const Field& field) {
        return std::ranges::count(filled, field) > 0;
      };
      if (std::ranges::all_of(criterion.fields_, is_filled)) continue;
      ghosts.fill(stream,
                  in_place ? GhostTarget(fields.neighborhood(stream, criterion.field()))
                           : GhostTarget(fields.pack(stream, criterion.fields_)),
                  time);
      filled.insert(filled.end(), criterion.fields_.begin(), criterion.fields_.end());
    }
  }
}

void Tagger::follow(const Stream& stream, const Mesh& mesh) {
  const Topology& topology = mesh.topology(internal);
  std::vector<Verdict> carried(mesh.blocks());
  if (mesh_ && mesh.is_patch_of(internal, *mesh_)) {
    const std::span<const int> successors = topology.successors();
    for (std::size_t block = 0; block < successors.size(); ++block) {
      if (successors[block] >= 0) carried[successors[block]] = on_host_(block);
    }
  }
  mesh_.reset();
  grow_to(stream, verdicts_, "verdicts", carried.size());
  grow_to(stream, earlier_, "earlier verdicts", carried.size());
  grow_to(stream, on_host_, "verdicts on the host", carried.size());
  std::ranges::copy(carried, on_host_.data());
  copy_bytes(stream, verdicts_.data(), on_host_.data(), carried.size() * sizeof(Verdict));
  families_.assign(stream, finest_families(mesh, topology.own_keys()));
  mesh_ = mesh;
}

}  // namespace meshpack::detail
