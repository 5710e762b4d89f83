#include <meshpack/elliptic/halo.hpp>
#include <meshpack/elliptic/row_loop.hpp>

namespace meshpack::detail::mg {
namespace {

/// The fine side of one coarse face. Child n is the half `n % 2` along p, and `n / 2` along q.
struct FineFaces {
  MESHPACK_INLINE FineFaces(const HaloJob& job, const Real* vector, const Real* stored,
                            const ChildRule* rules, int p, int q) {
    MESHPACK_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (n % 2 >= job.halves[0] || n / 2 >= job.halves[1]) continue;
      const int fine_p = p * job.halves[0] + n % 2;
      const int fine_q = q * job.halves[1] + n / 2;
      const Real* const cell = vector + job.fine_cells(fine_p, fine_q);
      Real second_share = job.second_share;
      conductances[n] = 1;
      if (stored) {  // a cell that lies behind a jump in b has little say
        const Real* const face = stored + job.fine_faces(fine_p, fine_q);
        const Real behind = face[job.fine_faces.inward];
        conductances[n] = *face;
        if (behind < *face) second_share *= behind / *face;
      }
      volumes[n] =
          conductances[n] * rules[job.rules[0] + fine_p].lean * rules[job.rules[1] + fine_q].lean;
      outer[n] = *cell;
      lead[n] = second_share * (*cell - cell[job.fine_cells.inward]);
    }
  }

  MESHPACK_INLINE static Real mean(const Vec<4>& values, const Vec<4>& weights) {
    const Real total = dot(weights, {1, 1, 1, 1});
    return total > 0 ? dot(weights, values) / total : 0;
  }
  /// What the coarse cell has beside it.
  MESHPACK_INLINE Real restricted() const { return mean(outer - lead, volumes); }

  Vec<4> conductances{};
  Vec<4> volumes{};  // times b, and in no particular unit
  Vec<4> outer{};
  Vec<4> lead{};  // of the outer cell over the mean of two
};

struct FillSlots {
  JobRound<HaloJob>::Jobs jobs;
  const Real* vector;
  Real* slots;
  const Real* stored;
  const ChildRule* rules;
  Halo::Carried what;

  MESHPACK_INLINE void operator()(const Row& row, int first, int end) const {
    const HaloJob& job = jobs.first[row.patch];
    const Real* const from = job.reads_message ? jobs.message + job.message : vector;
    Real* const to = job.message >= 0 && !job.reads_message ? jobs.message + job.message : slots;
    int q = first / job.extent[0];
    for (int p = first - q * job.extent[0]; first < end && q < job.extent[1]; ++first) {
      if (job.kind == HaloJob::Kind::copy) {
        to[job.to(p, q)] = from[job.from(p, q)];
      } else if (job.kind == HaloJob::Kind::to_fine) {
        to_fine(job, from, p, q);
      } else {
        const FineFaces fine(job, vector, stored, rules, p, q);
        to[job.to(p, q)] = what == Halo::Carried::conductances
                               ? dot(fine.conductances, {1, 1, 1, 1})
                               : fine.restricted();
      }
      if (++p < job.extent[0]) continue;
      p = 0;
      ++q;
    }
  }

  MESHPACK_INLINE void to_fine(const HaloJob& job, const Real* coarse, int p, int q) const {
    const Real own = coarse[job.from(job.corner[0] + p, job.corner[1] + q)];
    Vec<4> values{own, own, own, own};
    if (what == Halo::Carried::solution) {
      const ChildRule* const along_p = rules + job.rules[0] + p * job.halves[0];
      const ChildRule* const along_q = rules + job.rules[1] + q * job.halves[1];
      Vec<4> offsets{};
      MESHPACK_UNROLL
      for (int m = 0; m < 9; ++m) {
        const Real rise = coarse[job.from(along_p->cells[m % 3], along_q->cells[m / 3])] - own;
        MESHPACK_UNROLL
        for (int n = 0; n < 4; ++n) {
          offsets[n] += along_p[n % 2 * (job.halves[0] - 1)].weights[m % 3] *
                        along_q[n / 2 * (job.halves[1] - 1)].weights[m / 3] * rise;
        }
      }
      // What is left between the two sides' fluxes is of the order of the interpolation's error.
      const FineFaces fine(job, vector, stored, rules, p, q);
      const Real excess = FineFaces::mean(offsets - (fine.outer - fine.lead), fine.conductances) +
                          fine.restricted();
      values += offsets + fine.lead - Vec<4>{excess, excess, excess, excess};
    }
    MESHPACK_UNROLL
    for (int n = 0; n < 4; ++n) {
      if (n % 2 < job.halves[0] && n / 2 < job.halves[1])
        slots[job.to(p * job.halves[0] + n % 2, q * job.halves[1] + n / 2)] = values[n];
    }
  }
};

/// Lists the jobs for one face of one patch.
class FacePlanner {
 public:
  FacePlanner(const Cover& cover, const Grid& grid, JobRound<HaloJob>::Plan& plan,
              ChildRules& rules, int face)
      : cover_(cover),
        grid_(grid),
        plan_(plan),
        rules_(rules),
        face_(face),
        axes_(tangents(face / 2)) {
    for (int n = 0; n < 2; ++n) {
      whole_[n] = grid.cells[axes_[n]];
      halves_[n] = cover.mesh().block_shape().refinement()[axes_[n]];
      quarter_[n] = whole_[n] / halves_[n];
    }
  }

  void add(int patch, std::span<const Patch> patches) const {
    const Cover::Place& place = cover_.places()[patch];
    const Beyond beyond = patches[patch].beyond[face_];
    const int source = patches[patch].source[face_];
    if (source >= 0 || beyond > Beyond::finer) return;
    const int other = place.sides[face_].ids[0];
    const int local = cover_.number(other);
    if (beyond == Beyond::finer) return add_coarse_side(patch, ~source);

    HaloJob incoming = copy(whole_, layer(grid_.layout, local, face_ ^ 1, 0), slot(~source, {}));
    if (beyond == Beyond::same_level) {
      if (local >= 0) return plan_.local.push_back(incoming);
      receive(incoming, whole_, place.id, other);
      return send(copy(whole_, layer(grid_.layout, patch, face_, 0), {}), other, place.id);
    }
    const Pair corner = corner_of({static_cast<int>(place.key.position[axes_[0]] & 1),
                                   static_cast<int>(place.key.position[axes_[1]] & 1)});
    incoming = {
        .kind = HaloJob::Kind::to_fine,
        .extent = {quarter_[0], quarter_[1]},
        .from = incoming.from,
        .to = incoming.to,
        .halves = {halves_[0], halves_[1]},
        .corner = {corner[0], corner[1]},
        .rules = {rules_.find(place, axes_[0], face_ / 2), rules_.find(place, axes_[1], face_ / 2)},
        .second_share = rules_.second_share(place, face_),
        .fine_cells = layer(grid_.layout, patch, face_, 0),
        .fine_faces = layer(grid_.faces[face_ / 2], patch, face_, 1)};
    HaloJob outgoing = incoming;
    outgoing.kind = HaloJob::Kind::to_coarse;
    if (local < 0) {
      receive(incoming, whole_, place.id, other);
      return send(outgoing, other, place.id);
    }
    outgoing.to = slot(~patches[local].source[face_ ^ 1], corner);
    plan_.local.insert(plan_.local.end(), {incoming, outgoing});
  }

 private:
  using Pair = std::array<int, 2>;

  void add_coarse_side(int patch, int own_slot) const {
    const Cover::Place& place = cover_.places()[patch];
    for (int n = 0; n < halves_[0] * halves_[1]; ++n) {
      const int other = place.sides[face_].ids[n];
      if (cover_.number(other) >= 0) continue;
      const Pair corner = corner_of({n % halves_[0], n / halves_[0]});
      receive(copy(quarter_, {}, slot(own_slot, corner)), quarter_, place.id, other);
      send(copy(whole_, layer(grid_.layout, patch, face_, 0), {}), other, place.id);
    }
  }

  Pair corner_of(const Pair& half) const { return {half[0] * quarter_[0], half[1] * quarter_[1]}; }

  /// The outermost cells at a face of a patch, or with `extra` = 1 their outer faces.
  Sheet layer(const Layout& layout, int patch, int face, int extra) const {
    const auto axis = static_cast<Axis>(face / 2);
    return {layout(patch, face % 2 * (grid_.cells[axis] - 1 + extra) * axis),
            {layout.strides[axes_[0]], layout.strides[axes_[1]]},
            (1 - 2 * (face % 2)) * layout.strides[axis]};
  }
  Sheet slot(int number, const Pair& corner) const {
    return {number * grid_.slot_size + corner[0] + corner[1] * whole_[0], {1, whole_[0]}, 0};
  }
  static HaloJob copy(const Pair& extent, const Sheet& from, const Sheet& to) {
    return {.kind = HaloJob::Kind::copy, .extent = {extent[0], extent[1]}, .from = from, .to = to};
  }

  void send(HaloJob job, int receiver, int sender) const {
    job.to = {0, {1, job.extent[0]}, 0};
    plan_.sends.push_back({cover_.mesh().owner(receiver),
                           {receiver, face_ ^ 1, sender},
                           job.extent[0] * job.extent[1],
                           job});
  }
  void receive(HaloJob job, const Pair& extent, int receiver, int sender) const {
    job.reads_message = true;
    job.from = {0, {1, extent[0]}, 0};
    plan_.receives.push_back(
        {cover_.mesh().owner(sender), {receiver, face_, sender}, extent[0] * extent[1], job});
  }

  const Cover& cover_;
  const Grid& grid_;
  JobRound<HaloJob>::Plan& plan_;
  ChildRules& rules_;
  int face_;
  Pair axes_;
  Pair whole_{};
  Pair halves_{};
  Pair quarter_{};
};

}  // namespace

void Halo::plan(const Stream& stream, const Cover& cover, const Grid& grid,
                std::span<const Patch> patches) {
  JobRound<HaloJob>::Plan plan;
  ChildRules rules(cover, grid.cells);
  std::vector<FacePlanner> planners;
  planners.reserve(6);
  for (int face = 0; face < 6; ++face) planners.emplace_back(cover, grid, plan, rules, face);
  for (int patch = 0; patch < grid.count; ++patch) {
    for (const FacePlanner& planner : planners) planner.add(patch, patches);
  }
  rules_.assign(stream, rules.all());
  round_.reserve(stream, std::move(plan));
}

void Halo::fill(const Stream& stream, const Grid& grid, const Real* vector, Carried what) {
  const auto carry_out = [&](const JobRound<HaloJob>::Jobs& jobs) {
    for_each_row(stream, "meshpack: multigrid slots", jobs.count, {grid.slot_size, 1, 1},
                 FillSlots{jobs, vector, grid.slots, grid.stored, rules_.device(), what});
  };
  round_.run(stream, carry_out, carry_out);
}

}  // namespace meshpack::detail::mg
