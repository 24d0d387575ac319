// Runs a format by itself, and gives what it hands to a sink as lines of text.
#pragma once

#include <deque>

#include "ingest/format/input_format.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/thread_pool.hpp"

namespace henge::test {

using Events = std::vector<std::string>;

/// Writes an event as "3: a=1 b=[x|y]" without its nulls, and a bad one as "3: bad: PROBLEM".
class EventLog final : public EventSink {
 public:
  EventField* field(std::string_view name) override {
    return &fields_.emplace_back(name, EventField()).second;
  }
  /// The schema names only the time, t.
  EventField* namedField(std::string_view name) override { return name == "t" ? field(name) : nullptr; }
  void doubtEvent(std::string_view problem) override { doubt_ = fmt::format(" ({})", problem); }

  void endEvent(const EventPlace& place, std::string_view /*input*/) override {
    auto line = fmt::format("{}:", place.number);
    for (const auto& [name, field] : fields_) {
      if (field.isNested || field.isList ||
          (!field.values.empty() && field.values[0].kind != Scalar::Kind::Null)) {
        line += fmt::format(" {}={}", name, textOf(field));
      }
    }
    events.push_back(line + doubt_);
    forgetEvent();
  }

  void rejectEvent(const EventPlace& place, std::string_view /*input*/, std::string problem) override {
    events.push_back(fmt::format("{}: bad: {}", place.number, problem));
    forgetEvent();
  }

  void forgetEvent() override {
    fields_.clear();
    doubt_.clear();
  }

  Events events;

 private:
  static std::string textOf(const EventField& field) {
    std::string text;
    for (std::string_view separator; const auto& value : field.values) {
      text.append(std::exchange(separator, "|"))
          .append(value.kind == Scalar::Kind::Null ? "null" : value.text);
    }
    if (field.isNested) {
      return "nested";
    }
    return field.isList ? "[" + text + "]" : text;
  }

  std::deque<std::pair<std::string, EventField>> fields_;
  std::string doubt_;
};

struct TextStream final : ByteStream {
  explicit TextStream(std::string_view text) : rest(text) {}
  std::size_t read(std::span<char> buffer) override {
    const auto count = rest.copy(buffer.data(), buffer.size());
    rest.remove_prefix(count);
    return count;
  }
  std::string_view rest;
};

class FormatReading {
 public:
  /// Takes the members of an inputFormat or a parseSpec.
  explicit FormatReading(std::string_view members, FormatUse use = FormatUse::Files)
      : format_(readParseSpec(JsonDocument(fmt::format("{{{}}}", members)).root(), use)) {}

  Events blocks(std::string_view text, std::size_t blockBytes) {
    TextStream stream(text);
    EventLog log;
    const auto reader = format_->readFile(stream, "input", blockBytes, context_);
    while (const auto block = reader()) {
      block->parse(log);
    }
    return log.events;
  }

  std::size_t countBlocks(std::string_view text, std::size_t blockBytes) {
    TextStream stream(text);
    std::size_t count = 0;
    for (const auto reader = format_->readFile(stream, "input", blockBytes, context_); reader();) {
      ++count;
    }
    return count;
  }

  /// Also checks that it does not matter where blocks end.
  Events file(std::string_view text) {
    auto events = blocks(text, kMiB);
    for (std::size_t blockBytes = 1; blockBytes <= text.size(); ++blockBytes) {
      CAPTURE(text, blockBytes);
      REQUIRE(blocks(text, blockBytes) == events);
    }
    return events;
  }

  /// Their offsets start at 0.
  Events messages(const Events& texts) {
    EventLog log;
    const auto parse = format_->readMessages(log, context_);
    for (std::int64_t offset = 0; const auto& text : texts) {
      const auto padded = text + std::string(kInputPadding, '"');
      parse({padded.data(), text.size()}, {"offset", offset++});
    }
    return log.events;
  }

 private:
  InputFormatPtr format_;
  MemoryBudget memory_{kGiB};
  ThreadPool threads_{1};
  SystemClock clock_;
  FormatContext context_{{memory_, threads_, clock_}, "t", {"t", "a", "b", "wide "}, true};
};

inline Events withoutPlaces(Events events) {
  for (auto& event : events) {
    event.erase(0, std::min(event.find(':') + 2, event.size()));
  }
  return events;
}

/// Cuts each problem down to the word "bad".
inline Events withoutProblems(Events events) {
  for (auto& event : events) {
    if (const auto bad = event.find("bad: "); bad != std::string::npos) {
      event.resize(bad + 3);
    }
  }
  return events;
}

}  // namespace henge::test
