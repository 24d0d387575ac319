// What goes wrong. Each run has only some kinds, since a fault that is always there hides what others do.
// Every fault mends by itself.
#pragma once

#include "tests/simulation/writers.hpp"

namespace henge::simulation {

/// The worst that a kind of fault may do to queries, unless it meets one of another harm.
enum class Harm : std::uint8_t {
  None,
  Errors,
  /// A Kafka stream's answers shrink until its unpublished rows are read again.
  LostLiveRows,
};

class Faults {
 public:
  Faults(World& world, Cluster& cluster);

  [[nodiscard]] Harm worstHarm() const { return worstHarm_; }
  [[nodiscard]] bool areNone() const { return kinds_.empty(); }

  /// Strikes at random times until stop().
  void start(std::vector<Writers*> writers);
  void stop();
  [[nodiscard]] bool areMended() const { return underWay_ == 0; }

 private:
  struct Kind {
    const char* name;
    void (Faults::*strike)(Machine& machine);
    Harm harm = Harm::LostLiveRows;
  };

  void strikeNext();
  void strike(Machine& machine);
  /// Mostly within the timeouts, and sometimes past them all.
  Millis anyOutage();
  void mendLater(Action mend);
  void raiseForAWhile(int& count);
  void setTrap(FileFaults& files, Action trap);

  void kill(Machine& machine) { end(machine, false); }
  void cutPower(Machine& machine) { end(machine, true); }
  void end(Machine& machine, bool losesPower);
  void crashInWrite(Machine& machine);
  void loseCaches(Machine& machine);
  void blackOut(Machine& machine);
  void freeze(Machine& machine);
  void freezeInWrite(Machine& machine);
  void freezeBeforeCommit(Machine& machine);
  void stall(Machine& machine, Millis outage);
  void setFrozen(ProcessNumber process, bool isFrozen);
  void cutLink(Machine& machine);
  void isolate(Machine& machine);
  void cut(const Machine& one, const Machine& other, Millis outage);
  void loseMessages(Machine& machine);
  void delayMessages(Machine& machine);
  void slowDown(Machine& machine);
  void expireLeaders(Machine& machine);
  void restartRole(Machine& machine);
  void startRole(Machine& machine, const Process& process, Role role);
  void stopPeon(Machine& machine);
  void changeSpec(Machine& machine);
  void fillDisk(Machine& machine) { raiseForAWhile(machine.diskFaults.full); }
  void fillAllDisks(Machine& /*machine*/) { fillAll(&Machine::diskFaults); }
  void breakDisk(Machine& machine) { raiseForAWhile(machine.diskFaults.flaky); }
  void fillDeepStorage(Machine& /*machine*/) { fillAll(&Machine::deepFaults); }
  void fillAll(FileFaults Machine::* files);
  void loseDeepStorage(Machine& machine) { raiseForAWhile(machine.deepFaults.away); }
  void breakDeepStorage(Machine& machine) { raiseForAWhile(machine.deepFaults.flaky); }
  void drain(Machine& machine);

  World& world_;
  Cluster& cluster_;
  std::vector<Kind> kinds_;
  std::vector<Writers*> writers_;
  Harm worstHarm_;
  Millis longestPause_;
  bool isStopped_ = false;
  int underWay_ = 0;
};

}  // namespace henge::simulation
