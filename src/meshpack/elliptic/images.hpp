#pragma once

#include <meshpack/elliptic/row_loop.hpp>
#include <meshpack/elliptic/transition.hpp>

namespace meshpack::detail::mg {

/// The jobs of one launch between two levels, and the cells that each has.
struct Images {
  Images(const JobRound<ImageJob>::Jobs& its_jobs, const LevelShape& fine)
      : jobs(its_jobs), maps(fine.maps), cells(fine.cells), image(fine.image) {}

  JobRound<ImageJob>::Jobs jobs;
  Vec<3, AxisMap> maps;
  Index3 cells;
  Index3 image;

  MESHPACK_INLINE Index3 extent(const ImageJob& job) const {
    return {job.coarsens ? image[0] : cells[0], job.coarsens ? image[1] : cells[1],
            job.coarsens ? image[2] : cells[2]};
  }
  MESHPACK_INLINE int first_child(const ImageJob& job, int axis, int index) const {
    return job.coarsens ? maps[axis].first_child(index) : index;
  }
  /// The one or two fine cells along each axis that make up a cell of an image.
  MESHPACK_INLINE Box children(const ImageJob& job, int i, int j, int k) const {
    return {{first_child(job, 0, i), first_child(job, 1, j), first_child(job, 2, k)},
            {first_child(job, 0, i + 1), first_child(job, 1, j + 1), first_child(job, 2, k + 1)}};
  }
  /// A row of a job's part of a message, which has this extent.
  MESHPACK_INLINE Real* in_message(const ImageJob& job, const Index3& its_extent, int j,
                                   int k) const {
    return jobs.message + (job.message + its_extent[0] * (j + its_extent[1] * k));
  }
};

}  // namespace meshpack::detail::mg
