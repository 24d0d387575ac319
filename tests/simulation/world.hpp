// All that the simulated processes run on, and the record of what happened.
#pragma once

#include "tests/simulation/network.hpp"

namespace henge::simulation {

/// How often each thing happened, by name.
using Tally = std::map<std::string, std::uint64_t>;

class World final : private Simulator {
 public:
  World(std::uint64_t seed, bool traces) : dice(seed), traces_(traces) {}

  /// Counts it, and prints it if the run is traced.
  void note(const std::string& what, std::string_view detail = {});

  /// Waits for a message or answer of a type that it draws from those seen so far, so that rare ones are as
  /// likely as common ones. `action` gets the sender or the receiver.
  void atSomeMessage(std::function<void(ProcessNumber)> action);

  [[nodiscard]] const Tally& tally() const { return tally_; }
  /// Of the time, ends and type of every message, and of all that was noted.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

  Dice dice;
  Runtime runtime{{Runtime::Options::Mode::Simulated, this}};
  Scheduler scheduler{runtime, dice};
  Network network{scheduler, runtime, dice};

  struct Listener {
    ProcessNumber process = 0;
    Ref<MemberProtocol> member{};
  };
  std::map<Endpoint, Listener> listeners;
  /// The processes whose jobs take seconds.
  std::multiset<ProcessNumber> slowProcesses;
  /// Gets the answer to each commit as it is sent, and throws if that breaks a promise.
  std::function<void(const Record&)> checkCommit;

 private:
  [[nodiscard]] ProcessNumber runningProcess() const override { return scheduler.running(); }
  [[nodiscard]] bool hasLink(ProcessNumber from, ProcessNumber to) const override {
    return network.hasLink(from, to);
  }
  void send(const Transit& transit) override;
  Ref<MemberProtocol> connect(const Endpoint& endpoint, const Ref<MemberProtocol>& expected) override;
  void noteBug(const Error& error) override { scheduler.noteProblem(error.what()); }
  void submit(std::function<void()> job) override;

  void springTraps(const Transit& transit);
  void inspectAnswer(const Transit& transit);
  void record(std::string_view text, std::uint64_t number = 0);

  /// Its name, and whether it is the answer.
  using MessageType = std::pair<std::string_view, bool>;

  bool traces_;
  std::map<MessageType, std::vector<std::function<void(ProcessNumber)>>> traps_;
  Tally tally_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace henge::simulation
