#include <numbers>

#include <gmock/gmock.h>

#include <meshpack/mesh/invariants.hpp>

#include "support/meshes.hpp"

namespace meshpack::test {
namespace {

/// The keys of 4 x 4 periodic root blocks, for a test to spoil.
class Invariants : public testing::Test {
 protected:
  void split(int id) {
    const BlockKey parent = keys_[id];
    keys_[id] = parent.child({0, 0, 0});
    keys_.insert(keys_.begin() + id + 1,
                 {parent.child({1, 0, 0}), parent.child({0, 1, 0}), parent.child({1, 1, 0})});
  }

  /// What the check says, when the partition has `unowned` blocks too few.
  std::string complaint(int unowned = 0) const {
    const int blocks = static_cast<int>(keys_.size()) - unowned;
    try {
      detail::check_invariants(
          {roots_, {roots_.tree(detail::internal), keys_}, {blocks, ranks_.size()}});
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }

  Communicator ranks_ = Communicator::world();
  Mesh roots_{ranks_, periodic_spec({16, 16, 1}, {4, 4, 1}, 2)};
  std::vector<BlockKey> keys_{roots_.tree(detail::internal).keys().begin(),
                              roots_.tree(detail::internal).keys().end()};
};

TEST_F(Invariants, HoldOnRandomMeshes) {
  std::mt19937 random(14);
  for (int trial = 0; trial < 30; ++trial) {
    const Mesh mesh(ranks_, random_spec(random, {"periodic", "outflow"}, trial % 4));
    EXPECT_NO_THROW(detail::check_invariants(mesh));
  }
}

TEST_F(Invariants, FindAGap) {
  keys_.pop_back();
  EXPECT_THAT(complaint(), testing::HasSubstr("leaves level 0, position (3, 3, 0) uncovered"));
  keys_.erase(keys_.begin() + 1);
  EXPECT_THAT(complaint(), testing::HasSubstr("next on the curve is level 0, position (1, 0, 0)"));
}

TEST_F(Invariants, FindAnOverlap) {
  keys_.push_back(keys_.back());
  EXPECT_THAT(complaint(), testing::HasSubstr("id 16 (level 0, position (3, 3, 0)) overlaps"));
  keys_.insert(keys_.begin() + 1, keys_[0].child({1, 1, 0}));
  EXPECT_THAT(complaint(), testing::HasSubstr("id 1 (level 1, position (1, 1, 0)) overlaps"));
}

TEST_F(Invariants, FindTwoLevelsAcrossAPeriodicCorner) {
  for (const int id : {10, 5, 0}) split(id);  // the first block, and those across its lower faces
  EXPECT_EQ(complaint(), "");
  split(0);
  EXPECT_THAT(complaint(), testing::HasSubstr("(level 0, position (3, 3, 0)), against the 2:1"));
}

TEST_F(Invariants, FindTwoLevelsRoundAPole) {
  MeshSpec spec = roots_.spec();
  spec.coordinates = Coordinates::cylindrical;
  spec.upper[1] = 2 * std::numbers::pi_v<Real>;
  spec.boundaries[0] = {"polar", "outflow"};
  roots_ = Mesh(ranks_, spec);
  split(1);
  EXPECT_EQ(complaint(), "");
  split(0);
  EXPECT_THAT(complaint(), testing::HasSubstr("touches a pole, and the next one along φ has"));
}

TEST_F(Invariants, FindABlockWithoutAnOwner) {
  EXPECT_THAT(complaint(1), testing::HasSubstr("does not deal 16 blocks out"));
}

TEST_F(Invariants, FindRanksThatDisagree) {
  if (ranks_.size() == 1) GTEST_SKIP() << "it takes two ranks";
  split(ranks_.rank() == 1 ? 3 : 2);
  EXPECT_THAT(complaint(), testing::HasSubstr("id 2 (level 0, position (0, 1, 0)) on rank 1"));
}

}  // namespace
}  // namespace meshpack::test
