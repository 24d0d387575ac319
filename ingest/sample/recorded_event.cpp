#include "ingest/sample/recorded_event.hpp"

#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"

namespace henge {

void RecordedEvent::replay(EventSink& sink) const {
  if (rejection) {
    sink.rejectEvent({source, number}, input, *rejection);
    return;
  }
  for (const auto& field : fields) {
    if (auto* target = field.isDiscoverable ? sink.field(field.name) : sink.namedField(field.name)) {
      field.fill(*target);
    }
  }
  if (doubt) {
    sink.doubtEvent(*doubt);
  }
  sink.endEvent({source, number}, input);
}

std::string RecordedEvent::describe(std::string_view problem) const {
  return excerpt(fmt::format("At {} {}: {}{}", source, number, problem,
                             rejection ? ". It reads: " + excerpt(input) : ""),
                 SIZE_MAX);
}

std::size_t RecordedEvent::bytes() const {
  auto total = sizeof(RecordedEvent) + input.size();
  for (const auto& field : fields) {
    total += sizeof(field) + field.name.size();
    for (const auto& item : field.values) {
      total += sizeof(item) + item.text.size();
    }
  }
  return total;
}

EventField* EventRecorder::open(std::string_view name, bool isDiscoverable) {
  return wantsMore_ ? &fields_.emplace_back(OpenField{{}, std::string(name), isDiscoverable}) : nullptr;
}

void EventRecorder::rejectEvent(const EventPlace& place, std::string_view input, std::string problem) {
  forgetEvent();
  close(place, input, std::move(problem));
}

void EventRecorder::forgetEvent() {
  fields_.clear();
  doubt_.reset();
}

void EventRecorder::close(const EventPlace& place, std::string_view input,
                          std::optional<std::string> rejection) {
  if (!wantsMore_) {
    return;
  }
  RecordedEvent event{*sources_.emplace(place.source).first,
                      place.number,
                      std::string(input),
                      {},
                      doubt_,
                      std::move(rejection)};
  event.fields.reserve(fields_.size());
  for (auto& given : fields_) {
    event.fields.push_back({CopiedField::of(given), std::move(given.name), given.isDiscoverable});
  }
  forgetEvent();
  hasSeenAny_ = true;
  wantsMore_ = take_(std::move(event));
}

}  // namespace henge
