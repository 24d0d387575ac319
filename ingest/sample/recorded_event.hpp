// Events kept as their format gave them, to be looked at or handed to a sink later.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>

#include "ingest/format/copied_field.hpp"

namespace henge {

struct RecordedField : CopiedField {
  std::string name;
  /// False if the format keeps it from being discovered as a dimension.
  bool isDiscoverable = true;
};

struct RecordedEvent {
  /// Lives as long as its recorder.
  std::string_view source;
  std::int64_t number = 0;
  std::string input{};
  std::vector<RecordedField> fields{};
  std::optional<std::string> doubt{};
  /// Why the format could not read it. It then has no fields.
  std::optional<std::string> rejection{};

  void replay(EventSink& sink) const;

  /// The problem, and where the event came from.
  [[nodiscard]] std::string describe(std::string_view problem) const;

  /// About what it takes in memory.
  [[nodiscard]] std::size_t bytes() const;
};

/// Not thread-safe.
class EventRecorder final : public EventSink {
 public:
  /// Says whether it wants more.
  using Taker = std::function<bool(RecordedEvent)>;

  explicit EventRecorder(Taker take) : take_(std::move(take)) {}

  [[nodiscard]] bool wantsMore() const { return wantsMore_; }
  [[nodiscard]] bool hasSeenAny() const { return hasSeenAny_; }

  EventField* field(std::string_view name) override { return open(name, true); }
  EventField* namedField(std::string_view name) override { return open(name, false); }
  void doubtEvent(std::string_view problem) override { doubt_ = doubt_.value_or(std::string(problem)); }
  void endEvent(const EventPlace& place, std::string_view input) override { close(place, input, {}); }
  void rejectEvent(const EventPlace& place, std::string_view input, std::string problem) override;
  void forgetEvent() override;

 private:
  struct OpenField : EventField {
    std::string name;
    bool isDiscoverable;
  };

  EventField* open(std::string_view name, bool isDiscoverable);
  void close(const EventPlace& place, std::string_view input, std::optional<std::string> rejection);

  Taker take_;
  std::set<std::string> sources_;
  std::deque<OpenField> fields_;
  std::optional<std::string> doubt_;
  bool wantsMore_ = true;
  bool hasSeenAny_ = false;
};

}  // namespace henge
