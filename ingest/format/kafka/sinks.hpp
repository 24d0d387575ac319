// The sinks that the kafka format puts behind the formats of a key and of a value. Not thread-safe.
#pragma once

#include <optional>

#include "ingest/format/copied_field.hpp"

namespace henge {

/// Keeps the first field of the first event, or why that event is bad.
class FirstFieldSink final : public EventSink {
 public:
  /// Both are null if there was no event.
  struct Outcome {
    std::optional<CopiedField> field{};
    std::optional<std::string> problem{};
  };

  /// And starts anew.
  Outcome take();

  EventField* field(std::string_view name) override;
  EventField* namedField(std::string_view /*name*/) override { return nullptr; }
  void endEvent(const EventPlace& place, std::string_view input) override;
  void rejectEvent(const EventPlace& place, std::string_view input, std::string problem) override;
  void forgetEvent() override { open_.reset(); }

 private:
  [[nodiscard]] bool isDone() const { return outcome_.field || outcome_.problem; }

  std::optional<EventField> open_;
  Outcome outcome_;
};

/// Adds fields to each event that has no value of its own for them.
class BlendingSink final : public EventSink {
 public:
  explicit BlendingSink(EventSink& sink) : sink_(sink) {}

  /// Of several with one name, the first counts.
  void add(std::string name, CopiedField field);
  void clear() { extras_.clear(); }

  EventField* field(std::string_view name) override { return noted(name, sink_.field(name)); }
  EventField* namedField(std::string_view name) override { return noted(name, sink_.namedField(name)); }
  void doubtEvent(std::string_view problem) override { sink_.doubtEvent(problem); }
  void endEvent(const EventPlace& place, std::string_view input) override;
  void rejectEvent(const EventPlace& place, std::string_view input, std::string problem) override;
  void forgetEvent() override;

 private:
  struct Extra {
    std::string name;
    CopiedField field;
    /// The current event's field of that name, if it has one that is read.
    EventField* own = nullptr;
  };

  EventField* noted(std::string_view name, EventField* field);
  void forgetOwnFields();

  EventSink& sink_;
  std::vector<Extra> extras_;
};

}  // namespace henge
