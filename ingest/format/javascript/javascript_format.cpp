// Sends lines to the function many at a time, and reads the JSON that comes back.
#include "ingest/format/javascript/javascript_format.hpp"

#include "ingest/format/javascript/function.hpp"
#include "ingest/format/json/json_events.hpp"
#include "ingest/format/line_blocks.hpp"
#include "ingest/reach.hpp"

namespace henge::javascript {
namespace {

constexpr std::size_t kRequestBytes = 256 * kKiB;
/// One such message must not halt a stream, but a function that overruns on all would hold a core for hours.
constexpr int kMaxOverrunsInARow = 3;

/// Turns the function's answers into events. A bad one is reported with its line, not with its JSON.
class Answers final : private EventSink {
 public:
  explicit Answers(EventSink& sink) : sink_(sink) {}

  void read(const Frame& answer, std::string_view line, const EventPlace& place) {
    line_ = line;
    if (answer.head.kind == FrameKind::Result) {
      events_.readRecord(answer.body, place);
    } else {
      sink_.rejectEvent(place, line, std::string(answer.body));
    }
  }

 private:
  EventField* field(std::string_view name) override { return sink_.field(name); }
  EventField* namedField(std::string_view name) override { return sink_.namedField(name); }
  void doubtEvent(std::string_view problem) override { sink_.doubtEvent(problem); }
  void endEvent(const EventPlace& place, std::string_view /*json*/) override { sink_.endEvent(place, line_); }
  void rejectEvent(const EventPlace& place, std::string_view /*json*/, std::string problem) override {
    sink_.rejectEvent(place, line_, std::move(problem));
  }
  void forgetEvent() override { sink_.forgetEvent(); }

  EventSink& sink_;
  JsonEvents events_{*this};
  std::string_view line_;
};

void parseBlock(std::string_view text, EventPlace place, Function& function, Answers& answers) {
  while (!text.empty()) {
    std::vector<std::string_view> lines;
    std::vector<std::int64_t> numbers;
    for (const auto before = text.size(); !text.empty() && before - text.size() < kRequestBytes;
         ++place.number) {
      if (const auto line = withoutByteOrderMark(takeLine(text)); !trim(line).empty()) {
        lines.push_back(line);
        numbers.push_back(place.number);
      }
    }
    const auto overrun = function.call(lines, [&](std::size_t index, const Frame& answer) {
      answers.read(answer, lines[index], {place.source, numbers[index]});
    });
    if (overrun) {
      fail(ErrorKind::ResourceLimit, "{}, at {} {}. It reads: {}", overrun->problem, place.source,
           numbers[overrun->lineIndex], excerpt(lines[overrun->lineIndex]));
    }
  }
}

class Messages {
 public:
  Messages(const Source& source, EventSink& sink, const WorkContext& work)
      : function_(source, work), sink_(sink), answers_(sink) {}

  /// As in Druid, the function gets the whole message, however many lines it has.
  void parse(std::string_view message, const EventPlace& place) {
    message = withoutByteOrderMark(message.substr(0, message.find_last_not_of("\r\n") + 1));
    if (trim(message).empty()) {
      return;
    }
    const auto overrun = function_.call({&message, 1}, [&](std::size_t /*index*/, const Frame& answer) {
      answers_.read(answer, message, place);
    });
    overruns_ = overrun ? overruns_ + 1 : 0;
    if (overruns_ == kMaxOverrunsInARow) {
      // Not ResourceLimit, which a stream takes for a lack of memory, and tries again in smaller batches.
      fail(ErrorKind::InvalidInput, "{}, for {} messages in a row up to {} {}", overrun->problem, overruns_,
           place.source, place.number);
    }
    if (overrun) {
      sink_.rejectEvent(place, message, overrun->problem);
    }
  }

 private:
  Function function_;
  EventSink& sink_;
  Answers answers_;
  int overruns_ = 0;
};

class Format final : public InputFormat {
 public:
  explicit Format(std::string source) : source_(std::make_shared<const std::string>(std::move(source))) {}

  [[nodiscard]] BlockReader readFile(ByteStream& stream, std::string name, std::size_t blockBytes,
                                     const FormatContext& context) const override {
    return readBlocks({stream, std::move(name), blockBytes}, {},
                      [this, work = context.work](std::string_view text, EventPlace place, EventSink& sink) {
                        Function function(source_, work);
                        Answers answers(sink);
                        parseBlock(text, place, function, answers);
                      });
  }

  [[nodiscard]] MessageParser readMessages(EventSink& sink, const FormatContext& context) const override {
    return std::bind_front(&Messages::parse, std::make_shared<Messages>(source_, sink, context.work));
  }

 private:
  Source source_;
};

}  // namespace
}  // namespace henge::javascript

namespace henge {

InputFormatPtr readJavaScriptFormat(const JsonField& field, FormatUse /*use*/) {
  noteReach({Reach::Kind::JavaScript, "a JavaScript parser"});
  field["flattenSpec"].refuseIfSet();
  return field["function"].parsed([](const std::string& source) -> InputFormatPtr {
    javascript::checkFunction(source);
    return std::make_shared<javascript::Format>(source);
  });
}

}  // namespace henge
