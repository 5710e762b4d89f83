#include <meshpack/elliptic/transition.hpp>

namespace meshpack::detail::mg {

void Transition::plan(const Stream& stream, const Cover& fine_cover, Level& fine,
                      const Cover& coarse_cover, Level& coarse) {
  fine_ = &fine;
  coarse_ = &coarse;
  const Mesh& mesh = fine_cover.mesh();
  const BlockTree& tree = mesh.tree(internal);
  const LevelShape& shape = fine.shape();
  const bool joins = fine_cover.cut() != coarse_cover.cut();
  const bool gathers = joins && coarse_cover.cut() == Cover::whole;
  const bool merges = joins && !gathers;
  largest_image_ = merges ? shape.cells : shape.image;

  JobRound<ImageJob>::Plan down;
  JobRound<ImageJob>::Plan up;
  const auto add = [&](int id, const BlockKey& key, int parent) {
    ImageJob job{.fine = fine_cover.number(id),
                 .coarse = coarse_cover.number(parent),
                 .coarsens = !merges || key.level == fine_cover.cut()};
    for (int axis = 0; axis < 3 && joins && job.coarsens; ++axis)
      job.corner[axis] =
          shape.image[axis] * static_cast<int>(key.position[axis] & (merges ? 1 : -1));
    if (job.fine >= 0 && job.coarse >= 0) return down.local.push_back(job);
    const int peer = mesh.owner(job.fine >= 0 ? parent : id);
    (job.fine >= 0 ? down.sends : down.receives)
        .push_back({peer, {id}, Box{{}, shape.image}.size(), job});
    (job.fine >= 0 ? up.receives : up.sends)
        .push_back({peer, {id}, Box{{}, shape.cells}.size(), job});
  };
  for (const Cover::Place& place : fine_cover.places()) {
    const bool has_parent = merges && place.key.level == fine_cover.cut();
    add(place.id, place.key,
        gathers      ? 0
        : has_parent ? tree.find(place.key.parent()).id
                     : place.id);
  }
  // Only a rank's last patch can reach beyond its blocks.
  if (joins && !coarse_cover.places().empty() && mesh.communicator().size() > 1) {
    const Cover::Place& last = coarse_cover.places().back();
    const bool is_split = gathers || mesh.key(last.id).level > coarse_cover.cut();
    for_each_in(gathers    ? Box{{}, mesh.spec().root_blocks()}
                : is_split ? tree.halves()
                           : Box{},
                [&](const Index3& at) {
                  const BlockKey key =
                      gathers ? BlockKey{0, {at[0], at[1], at[2]}} : last.key.child(at);
                  if (const int id = tree.find(key).id; !mesh.owns(id)) add(id, key, last.id);
                });
  }
  up.local = down.local;
  down_.reserve(stream, std::move(down));
  up_.reserve(stream, std::move(up));
}

}  // namespace meshpack::detail::mg
