// Lets a thread that sends a message go on to run the actors that it wakes, and the work that those offload.
// A query passes some twenty times between actors and pools, and waking a thread for each step would cost
// several times what the steps do. An actor still runs on one thread at a time, and never inside a job.
#pragma once

#include <functional>
#include <memory>

namespace caf {
class actor_system;
class execution_unit;
}  // namespace caf

namespace henge {

class ActorPool;

/// Belongs to the thread that made it, which may have one at a time.
class Carrier {
 public:
  enum class Takes : std::uint8_t {
    Actors,         ///< For a thread that must soon be back at its own work.
    ActorsAndJobs,  ///< For a thread that another can stand in for.
  };

  explicit Carrier(Takes takes);
  Carrier(const Carrier&) = delete;
  Carrier& operator=(const Carrier&) = delete;
  ~Carrier();

  /// Calls `send`. If this thread has a carrier, the actors that it wakes wait for run().
  static void collect(const std::function<void()>& send);
  [[nodiscard]] bool hasLoad() const;
  /// Until nothing is left. The caller must hold no lock.
  void run();

  // For the runtime.
  /// What to wake an actor with. Null, which stands for CAF's scheduler, unless this thread is collecting.
  static caf::execution_unit* unitFor(caf::actor_system& system);
  /// Keeps the job for this thread if it can, and else submits it.
  static void offload(ActorPool& pool, std::function<void()> job);

 private:
  class Load;

  std::unique_ptr<Load> load_;
};

}  // namespace henge
