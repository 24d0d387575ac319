// The seam for running work off an actor's thread, and fork-join loops on top of it.
#pragma once

#include <cstddef>
#include <functional>

namespace henge {

class Executor {
 public:
  virtual ~Executor() = default;

  /// Thread-safe. The job must not throw.
  virtual void submit(std::function<void()> job) = 0;

  /// How many lanes a parallel loop should use, the caller's included.
  [[nodiscard]] virtual std::size_t lanes() const = 0;

  /// Work calls this between morsels. It may block while work with a better claim needs the cores.
  virtual void giveWay() {}
};

/// Runs each job before submit returns: for simulations and tests.
class InlineExecutor final : public Executor {
 public:
  void submit(std::function<void()> job) override { job(); }
  [[nodiscard]] std::size_t lanes() const override { return 1; }
};

/// Calls step(lane) on up to `lanes` threads until a call returns false, which must mean that no work is left
/// to claim. A lane is never run by two threads at once. Rethrows the first exception.
///
/// The caller runs lane 0 itself, so the loop ends even if the executor is busy. The other lanes go to the
/// back of the executor's queue after every step, which lets loops share it.
void runLanes(Executor& executor, std::size_t lanes, const std::function<bool(std::size_t lane)>& step);

/// Calls body(index, lane) once for each index below `count`.
void parallelFor(Executor& executor, std::size_t count,
                 const std::function<void(std::size_t index, std::size_t lane)>& body);

}  // namespace henge
