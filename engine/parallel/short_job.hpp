#pragma once

#include "engine/parallel/job.hpp"

namespace winnow {

/// A job that ends by itself, and so soon that only its findings are saved.
class ShortJob : public Job {
 public:
  Index steps_done() const final { return steps_; }
  bool is_finished() const final { return is_finished_; }
  void advance(Index worker) final { is_finished_ = !step(steps_++, worker, findings_); }

  Snapshot save() const final {
    Snapshot snapshot = is_finished_ ? findings_ : Snapshot{};
    snapshot["is_finished"] = {is_finished_ ? 1.0 : 0.0};
    return snapshot;
  }

  void load(const Snapshot& snapshot) final {
    is_finished_ = snapshot.at("is_finished").at(0) != 0;
    if (is_finished_) findings_ = snapshot;
  }

  const Snapshot& findings() const { return findings_; }

 protected:
  explicit ShortJob(Snapshot findings = {}) : findings_(std::move(findings)) {}
  /// Says whether to go on.
  virtual bool step(Index number, Index worker, Snapshot& findings) = 0;

 private:
  Index steps_ = 0;
  bool is_finished_ = false;
  Snapshot findings_;
};

}  // namespace winnow
