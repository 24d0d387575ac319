// What was sent to one datasource and what was promised of it, against which each answer is checked.
//
// Every event has a bit of its own in a summed metric, so a rolled-up answer still tells exactly which events
// it has, and whether one counts twice.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "segment/table.hpp"

namespace henge::simulation {

/// Orders what the clients do and see.
using Moment = std::uint64_t;
inline constexpr Moment kNever = UINT64_MAX;

/// The numbers of the events in an answer, by source.
using Seen = std::map<std::size_t, std::set<std::size_t>>;

struct Event {
  int hour = 0;
  Moment sent = 0;
  /// Of a push. For a load's rows it is when the task said SUCCESS.
  Moment acknowledged = kNever;
  /// Of a Kafka message, when an answer first had it.
  Moment shown = kNever;
  bool isRefused = false;
};

struct Source {
  enum class Kind : std::uint8_t { Partition, Pusher, Append, Replace };

  Kind kind = Kind::Partition;
  /// A load's first is in an hour of its own, which nothing replaces, and so tells whether it was published.
  std::vector<Event> events{};
  /// Of a load, when the client knew so.
  Moment submitted = kNever;
  Moment begun = kNever;

  [[nodiscard]] bool isLoad() const { return kind == Kind::Append || kind == Kind::Replace; }
};

/// The circumstances of one answer.
struct Asking {
  Moment began = 0;
  /// The broker said that it has lost the coordinator, or has yet to notice that.
  bool isStale = false;
  /// An earlier answer, whose Kafka messages this one must have too.
  Seen floor{};
};

class Ledger {
 public:
  /// `losesLiveRows` is for a run in which a Kafka stream may have to read its unpublished rows again.
  Ledger(std::string datasource, bool losesLiveRows)
      : datasource_(std::move(datasource)), losesLiveRows_(losesLiveRows) {}

  [[nodiscard]] const std::string& datasource() const { return datasource_; }
  /// The part of a spec that goes with the events.
  [[nodiscard]] std::string schema(const std::string& intervals = "null") const;
  [[nodiscard]] std::string query() const;
  /// Throws if an event counts twice.
  static void readInto(Seen& seen, const Table& rows);

  Moment tick() { return ++moment_; }
  std::size_t addSource(Source::Kind kind);
  Source& source(std::size_t number) { return sources_.at(number); }
  /// Returns its JSON.
  std::string addEvent(std::size_t source, int hour);
  /// From now on every answer must have all of Kafka's messages.
  void noteAllPublished();

  /// Throws, naming the promise that the answer breaks.
  void check(const Seen& seen, const Asking& asking);

 private:
  [[nodiscard]] std::string describe(std::size_t source, std::size_t number) const;
  [[nodiscard]] bool mustHide(const Source& replace, const Source& source, const Event& event) const;
  void checkSource(std::size_t source, const Seen& seen, const Asking& asking) const;

  std::string datasource_;
  bool losesLiveRows_;
  Moment moment_ = 0;
  std::vector<Source> sources_;
};

}  // namespace henge::simulation
