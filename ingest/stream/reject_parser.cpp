#include "ingest/stream/reject_parser.hpp"

#include <deque>
#include <numeric>

#include "ingest/parse/row_builder.hpp"
#include "ingest/stream/reject_collector.hpp"

namespace henge {
namespace {

constexpr std::string_view kCutDifferently =
    "Its message has other events, which are stored or settled, and this spec cuts the message differently. "
    "Replay it with the earlier inputFormat, or send the event again";
constexpr std::string_view kNoEventFound = "This spec finds no event in the message";

/// Stands between a format and the rows, and lets through only some of a message's events.
class Reparser final : EventSink {
 public:
  Reparser(const StreamSpec& spec, const WorkContext& work, std::function<void(Table)> emit)
      : spec_(spec), context_(formatContextOf(spec.schema, work)), rows_(spec.schema, std::move(emit)) {
    rows_.observe(std::bind_front(&Reparser::noteFate, this));
  }

  /// The message must live until finish(), since a transform holds events back.
  void reparse(RejectedMessage& message, ReasonFilter reason) {
    std::set<std::uint32_t> chosen;
    for (const auto& event : message.events) {
      if (matches(reason, event.reason)) {
        chosen.insert(event.index);
      }
    }
    const auto isChosen = [&](const RejectedEvent& event) { return chosen.contains(event.index); };
    const bool isWhole = chosen.size() == message.eventCount;
    if (chosen.empty()) {
      return;
    }
    if (!isWhole && !cutsAsBefore(message)) {
      return blame(message, chosen, kCutDifferently);
    }
    auto before = message.events;
    std::erase_if(message.events, isChosen);
    parse(message, [&](std::uint32_t index) { return isWhole || chosen.contains(index); });
    if (sizes_.empty()) {
      message.events = std::move(before);
      return blame(message, chosen, kNoEventFound);
    }
    message.eventCount = static_cast<std::uint32_t>(sizes_.size());
  }

  Reparsed finish() {
    rows_.finish();
    return counts_;
  }

 private:
  using Choice = std::function<bool(std::uint32_t index)>;

  static void blame(RejectedMessage& message, const std::set<std::uint32_t>& chosen,
                    std::string_view problem) {
    for (auto& event : message.events) {
      if (chosen.contains(event.index)) {
        event = {event.index, RejectReason::Unparseable, std::string(problem), {}, std::move(event.text)};
      }
    }
  }

  bool cutsAsBefore(RejectedMessage& message) {
    parse(message, [](std::uint32_t /*index*/) { return false; });
    if (sizes_.size() != message.eventCount) {
      return false;
    }
    for (const auto& event : message.events) {
      sizes_.at(event.index) = 0;
    }
    return std::reduce(sizes_.begin(), sizes_.end()) == message.settledBytes;
  }

  void parse(RejectedMessage& message, Choice choice) {
    using enum RejectedMessage::Form;
    const auto& format = message.form == PushedJson && spec_.jsonFormat ? spec_.jsonFormat : spec_.format;
    auto& parser = parsers_[format.get()];
    if (!parser) {
      parser = format->readMessages(*this, context_);
    }
    std::string payload;
    if (!format->envelopeRequest().isWanted) {
      payload = message.value();
    } else if (message.form == Enveloped) {
      payload = message.payload;
    } else {
      const auto& [topic, number] = message.partition;
      const auto time = topic.empty() ? message.arrived : message.produced;
      payload = MessageEnvelope{topic, number, message.offset.value, time}.bytes() + message.payload;
    }
    payload.append(kInputPadding, ' ');
    message_ = &message;
    choice_ = std::move(choice);
    sizes_.clear();
    parser({payload.data(), payload.size() - kInputPadding}, {"offset", message.offset.value});
  }

  /// False if the event is to be passed over.
  bool admit(std::string_view input) {
    const auto index = static_cast<std::uint32_t>(sizes_.size());
    sizes_.push_back(input.size());
    if (!choice_(index)) {
      rows_.forgetEvent();
      return false;
    }
    admitted_.emplace_back(message_, index);
    return true;
  }

  void noteFate(const ParsedEvent& event, std::optional<RejectReason> reason) {
    const auto [message, index] = admitted_.front();
    admitted_.pop_front();
    if (reason) {
      message->events.push_back(describeReject(event, index, *reason));
    } else {
      message->settledBytes += event.input.size();
      ++(event.fate == ParsedEvent::Fate::Kept ? counts_.stored : counts_.filtered);
    }
  }

  EventField* field(std::string_view name) override { return rows_.field(name); }
  EventField* namedField(std::string_view name) override { return rows_.namedField(name); }
  void doubtEvent(std::string_view problem) override { rows_.doubtEvent(problem); }
  void forgetEvent() override { rows_.forgetEvent(); }

  void endEvent(const EventPlace& place, std::string_view input) override {
    if (admit(input)) {
      rows_.endEvent(place, input);
    }
  }

  void rejectEvent(const EventPlace& place, std::string_view input, std::string problem) override {
    if (admit(input)) {
      rows_.rejectEvent(place, input, std::move(problem));
    }
  }

  const StreamSpec& spec_;
  const FormatContext context_;
  RowBuilder rows_;
  Reparsed counts_;
  std::map<const InputFormat*, MessageParser> parsers_;

  // Of the message that is being parsed.
  RejectedMessage* message_ = nullptr;
  Choice choice_;
  std::vector<std::uint64_t> sizes_;

  /// The events whose fate the rows have yet to tell.
  std::deque<std::pair<RejectedMessage*, std::uint32_t>> admitted_;
};

}  // namespace

Reparsed reparseRejects(RejectedMessages& messages, ReasonFilter reason, const StreamSpec& spec,
                        const WorkContext& work, std::function<void(Table)> emit) {
  Reparser reparser(spec, work, std::move(emit));
  for (auto& message : messages) {
    reparser.reparse(message, reason);
  }
  const auto counts = reparser.finish();
  for (auto& message : messages) {
    std::ranges::sort(message.events, {}, &RejectedEvent::index);
    if (message.eventCount == 1 && !message.events.empty()) {
      message.events[0].text.clear();
    }
  }
  return counts;
}

}  // namespace henge
