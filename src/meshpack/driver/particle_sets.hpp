#pragma once

#include <deque>
#include <string>
#include <vector>

#include <meshpack/driver/declarations.hpp>
#include <meshpack/file/checkpoint.hpp>

namespace meshpack::detail {

/// A run's particles, and their part in each phase of it. Calls that take a stream are collective.
class ParticleSets {
 public:
  /// Both must outlive it. Collective.
  ParticleSets(Fields& fields, const std::vector<DeclaredParticles>& declared,
               const ExchangeOptions& options);

  ParticleSet& find(const Species& species);
  std::vector<ParticleSet*> all();

  /// Reads the sets that a checkpoint holds, and warns of those that it holds in vain.
  void read(const Stream& stream, const CheckpointReader& checkpoint);
  /// Seeds all sets but those that were read.
  void seed(const Stream& stream, const std::vector<std::string>& saved = {});
  void push(const Stream& stream, Real dt);

  /// Whether they matter to the load balance.
  bool have_costs() const;
  /// For each of this rank's blocks, in units of a block without particles.
  std::vector<double> block_costs(const Stream& stream);

 private:
  Fields& fields_;
  const std::vector<DeclaredParticles>& declared_;
  std::deque<ParticleSet> sets_;  // in the same order
};

}  // namespace meshpack::detail
