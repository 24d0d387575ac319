#include "ingest/format/json/json_format.hpp"

#include "ingest/format/filter/wrapped_events.hpp"
#include "ingest/format/json/event_bounds.hpp"
#include "ingest/format/json/json_events.hpp"
#include "ingest/format/json/json_features.hpp"

namespace henge {
namespace {

/// A file's reader passes over these, since an array may span its blocks. A message is whole.
bool hasOnlyStraySeparators(std::string_view message) {
  if (message.find_first_not_of(" \t\r\n,[]") != std::string_view::npos) {
    return false;
  }
  message = trim(message);
  const bool isEmptyArray = message.starts_with('[') && trim(message.substr(1)) == "]";
  return !message.empty() && !isEmptyArray;
}

class JsonFormat final : public InputFormat {
 public:
  JsonFormat(const JsonField& field, FlattenSpecPtr flatten)
      : flatten_(std::move(flatten)),
        features_(readJsonFeatures(field["featureSpec"])),
        messagesAreLines_(field["assumeNewlineDelimited"].flagOr(false)) {
    // It keeps the good objects before a bad one in a message, which is how Henge always reads.
    if (field["useJsonNodeReader"].flagOr(false) && messagesAreLines_) {
      field["useJsonNodeReader"].reject("cannot go with assumeNewlineDelimited");
    }
  }

  [[nodiscard]] BlockReader readFile(ByteStream& stream, std::string name, std::size_t blockBytes,
                                     const FormatContext& /*context*/) const override {
    LineBlocks lines(stream, std::move(name), blockBytes);
    const bool isArray = isStrict() && startsArrayOfEvents(lines.peekBytes(4 * kKiB));
    auto rule = isArray ? objectArrayRule(lines.name()) : objectSequenceRule();
    if (features_.comments || features_.hashComments) {
      // A block that began within a comment would take the events in it.
      rule.wholeLength = [this, whole = rule.wholeLength](std::string_view text, std::int64_t line) {
        return whole(withBlankComments(text, features_), line);
      };
    }
    return readBlocks(std::move(lines), std::move(rule),
                      [this](std::string_view text, EventPlace place, EventSink& sink) {
                        std::string strict;
                        JsonEvents(sink, flatten_).readLines(respell(text, true, strict), place);
                      });
  }

  [[nodiscard]] MessageParser readMessages(EventSink& sink, const FormatContext& /*context*/) const override {
    return [this, &sink, events = std::make_shared<JsonEvents>(sink, flatten_)](std::string_view message,
                                                                                const EventPlace& place) {
      std::string strict;
      message = respell(message, messagesAreLines_, strict);
      if (hasOnlyStraySeparators(message)) {
        sink.rejectEvent(place, message, "An event must be a JSON object");
        return;
      }
      while (!message.empty()) {
        events->readRecord(messagesAreLines_ ? takeLine(message) : std::exchange(message, {}), place);
      }
    };
  }

 private:
  [[nodiscard]] bool isStrict() const { return features_ == JsonFeatures(); }

  /// The text as strict JSON, which `buffer` holds if it had to change.
  std::string_view respell(std::string_view text, bool keepsLines, std::string& buffer) const {
    if (isStrict()) {
      return text;
    }
    buffer = toStrictJson(text, features_, keepsLines);
    buffer.append(kInputPadding, ' ');
    return {buffer.data(), buffer.size() - kInputPadding};
  }

  FlattenSpecPtr flatten_;
  JsonFeatures features_;
  /// Whether each line of a message stands alone, so that a bad one spoils no other.
  bool messagesAreLines_;
};

InputFormatPtr jsonFormatOf(const JsonField& field, FlattenSpecPtr flatten, FormatUse use) {
  const InputFormatPtr format = std::make_shared<JsonFormat>(field, std::move(flatten));
  const auto list = field["eventsAt"];
  return list.present() ? withFilter(format, unwrappingFilter(list.text()), list, use) : format;
}

}  // namespace

InputFormatPtr readJsonFormat(const JsonField& field, FormatUse use) {
  return jsonFormatOf(field, readFlattenSpec(field["flattenSpec"]), use);
}

InputFormatPtr readLowercaseJsonFormat(const JsonField& field, FormatUse use) {
  field["flattenSpec"].refuseIfSet();
  return jsonFormatOf(field, std::make_shared<FlattenSpec>(FlattenSpec{.lowersNames = true}), use);
}

}  // namespace henge
