#include "ingest/format/kafka/sinks.hpp"

#include <algorithm>
#include <utility>

namespace henge {
namespace {

bool holdsNothing(const EventField& field) {
  return !field.isNested &&
         (field.values.empty() || (field.values.size() == 1 && field.values[0].kind == Scalar::Kind::Null));
}

}  // namespace

FirstFieldSink::Outcome FirstFieldSink::take() {
  return std::exchange(outcome_, {});
}

EventField* FirstFieldSink::field(std::string_view /*name*/) {
  return open_ || isDone() ? nullptr : &open_.emplace();
}

void FirstFieldSink::endEvent(const EventPlace& /*place*/, std::string_view /*input*/) {
  if (open_) {
    outcome_.field = CopiedField::of(*open_);
  }
  forgetEvent();
}

void FirstFieldSink::rejectEvent(const EventPlace& /*place*/, std::string_view /*input*/,
                                 std::string problem) {
  if (!isDone()) {
    outcome_.problem = std::move(problem);
  }
  forgetEvent();
}

void BlendingSink::add(std::string name, CopiedField field) {
  if (std::ranges::find(extras_, name, &Extra::name) == extras_.end()) {
    extras_.push_back({std::move(name), std::move(field)});
  }
}

EventField* BlendingSink::noted(std::string_view name, EventField* field) {
  if (const auto extra = std::ranges::find(extras_, name, &Extra::name); extra != extras_.end()) {
    extra->own = field;
  }
  return field;
}

void BlendingSink::endEvent(const EventPlace& place, std::string_view input) {
  for (const auto& [name, extra, own] : extras_) {
    auto* field = own != nullptr ? own : sink_.field(name);
    if (field != nullptr && holdsNothing(*field)) {
      extra.fill(*field);
    }
  }
  forgetOwnFields();
  sink_.endEvent(place, input);
}

void BlendingSink::rejectEvent(const EventPlace& place, std::string_view input, std::string problem) {
  forgetOwnFields();
  sink_.rejectEvent(place, input, std::move(problem));
}

void BlendingSink::forgetEvent() {
  forgetOwnFields();
  sink_.forgetEvent();
}

void BlendingSink::forgetOwnFields() {
  for (auto& extra : extras_) {
    extra.own = nullptr;
  }
}

}  // namespace henge
