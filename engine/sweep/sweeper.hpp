#pragma once

#include <map>

#include "engine/data/proxies.hpp"
#include "engine/sweep/window.hpp"

namespace winnow {

/// A prior and a method, as the sweep sees them. A rule never touches genotypes or ranks.
class Rule {
 public:
  virtual ~Rule() = default;

  /// Lists the markers of `range` to visit, ascending, those of `effects` among them.
  /// By default, all.
  virtual void choose_visits(MarkerRange range, std::span<const Effect> effects,
                             std::vector<Index>& visits);
  virtual void decide(Window& window) = 0;

  /// Further sets of markers to decide together, after the windows, if they hold an effect. The
  /// number of effects in a set must stay the same.
  virtual std::span<const MarkerSet> extra_sets() const { return {}; }
  virtual void decide_set(Window& /*window*/) {}
};

/// The loop under every sampler and solver: score a window, decide, update the residual.
/// Holds caches and scratch memory; jobs that share a thread and a Design can share one.
class Sweeper {
 public:
  Sweeper(const Design& design, Index threads) : algebra_(design, threads) {}
  Sweeper(const Sweeper&) = delete;
  Sweeper& operator=(const Sweeper&) = delete;

  DesignAlgebra& algebra() { return algebra_; }

  /// Keeps a reference to the grid.
  void add(const Grid& grid, Index cache_bytes) {
    windows_.try_emplace(&grid, algebra_, grid, cache_bytes);
  }

  /// `grid` must have been added. `effects` lists those that are not zero, ascending.
  /// On entry and on return, residual == y - X * effects.
  void sweep(const Grid& grid, Rule& rule, std::vector<Effect>& effects, Residual& residual);

 private:
  void decide_set(const MarkerSet& set, Rule& rule, Window& window, std::vector<Effect>& effects,
                  Residual& residual);

  DesignAlgebra algebra_;
  std::map<const Grid*, Window> windows_;
  std::vector<Index> visits_;
  std::vector<Effect> previous_;
  std::vector<Effect> others_;
};

}  // namespace winnow
