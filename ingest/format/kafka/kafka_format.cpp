#include "ingest/format/kafka/kafka_format.hpp"

#include "ingest/format/kafka/sinks.hpp"
#include "ingest/format/text_lines.hpp"
#include "query/expression/utf16.hpp"

namespace henge {
namespace {

/// Fields are matched by search, which more would make slow.
constexpr std::size_t kMaxHeaders = 1000;
constexpr const char* kUtf8 = "UTF-8";

InputFormatPtr readInnerFormat(const JsonField& field) {
  auto format = readInputFormat(field, FormatUse::Messages);
  if (format->envelopeRequest().isWanted) {
    field["type"].reject("[kafka] cannot stand within another kafka format");
  }
  return format;
}

/// By ICU's name. Null if headers are not read.
const char* readHeaderEncoding(const JsonField& field) {
  static const Choices<const char*> kEncodings{
      {"UTF-8", kUtf8},     {"UTF8", kUtf8},          {"US-ASCII", "US-ASCII"}, {"ISO-8859-1", "ISO-8859-1"},
      {"UTF-16", "UTF-16"}, {"UTF-16BE", "UTF-16BE"}, {"UTF-16LE", "UTF-16LE"}};
  field["type"].allowOnly({"string"});
  return field.present() ? field["encoding"].chooseOr(kEncodings, kUtf8) : nullptr;
}

std::string decodeHeader(std::string_view bytes, const char* encoding) {
  return encoding == kUtf8 && isUtf8(bytes) ? std::string(bytes) : expression::decodeText(bytes, encoding);
}

CopiedField textField(std::string text) {
  return {{{Scalar::Kind::Text, std::move(text)}}};
}

CopiedField numberField(std::int64_t number) {
  return {{{Scalar::Kind::Number, std::to_string(number)}}};
}

class KafkaFormat final : public InputFormat {
 public:
  explicit KafkaFormat(const JsonField& field)
      : value_(readInnerFormat(field["valueFormat"])),
        key_(field["keyFormat"].present() ? readInnerFormat(field["keyFormat"]) : nullptr),
        headerEncoding_(readHeaderEncoding(field["headerFormat"])),
        headerPrefix_(field["headerColumnPrefix"].textOr("kafka.header.")),
        keyName_(field["keyColumnName"].textOr("kafka.key")),
        timeName_(field["timestampColumnName"].textOr("kafka.timestamp")),
        topicName_(field["topicColumnName"].textOr("kafka.topic")),
        partitionName_(field["partitionColumnName"].textOr("kafka.partition")),
        offsetName_(field["offsetColumnName"].textOr("kafka.offset")) {}

  [[nodiscard]] EnvelopeRequest envelopeRequest() const override {
    return {.isWanted = true, .withKey = key_ != nullptr, .withHeaders = headerEncoding_ != nullptr};
  }

  [[nodiscard]] BlockReader readFile(ByteStream& /*stream*/, std::string name, std::size_t /*blockBytes*/,
                                     const FormatContext& /*context*/) const override {
    fail(ErrorKind::InvalidInput, "[{}] is a file, which the kafka format cannot read", name);
  }

  [[nodiscard]] MessageParser readMessages(EventSink& sink, const FormatContext& context) const override {
    const auto reading = std::make_shared<Reading>(sink);
    reading->parseValue = value_->readMessages(reading->blend, context);
    reading->parseKey = key_ ? key_->readMessages(reading->key, {context.work}) : nullptr;
    return [this, reading](std::string_view message, const EventPlace& place) {
      // A tombstone has no envelope, and as in Druid makes no row.
      if (!message.empty()) {
        read(*reading, reading->envelope.open(message), place);
      }
    };
  }

 private:
  struct Reading {
    explicit Reading(EventSink& sink) : blend(sink) {}

    BlendingSink blend;
    FirstFieldSink key;
    MessageParser parseValue;
    MessageParser parseKey;
    MessageEnvelope envelope;
  };

  void read(Reading& reading, std::string_view value, const EventPlace& place) const {
    const auto& envelope = reading.envelope;
    if (key_ && envelope.key) {
      reading.parseKey(*envelope.key, place);
    }
    auto key = reading.key.take();
    if (key.problem || envelope.headers.size() > kMaxHeaders) {
      reading.blend.rejectEvent(
          place, value,
          key.problem
              ? fmt::format("The key [{}] does not fit keyFormat. {}", excerpt(*envelope.key), *key.problem)
              : fmt::format("The message has more than {} headers", kMaxHeaders));
      return;
    }
    reading.blend.clear();
    addFields(envelope, reading.blend);
    if (key.field) {
      reading.blend.add(keyName_, std::move(*key.field));
    }
    reading.parseValue(value, place);
  }

  /// In the order in which they win a name.
  void addFields(const MessageEnvelope& envelope, BlendingSink& blend) const {
    for (auto header = envelope.headers.rbegin(); header != envelope.headers.rend(); ++header) {
      blend.add(headerPrefix_ + decodeHeader(header->name, kUtf8),
                header->value ? textField(decodeHeader(*header->value, headerEncoding_)) : CopiedField());
    }
    blend.add(timeName_, envelope.time ? numberField(toMillis(*envelope.time)) : CopiedField());
    blend.add(topicName_, textField(std::string(envelope.topic)));
    blend.add(partitionName_, numberField(envelope.partition));
    blend.add(offsetName_, numberField(envelope.offset));
  }

  InputFormatPtr value_;
  InputFormatPtr key_;
  const char* headerEncoding_;
  std::string headerPrefix_;
  std::string keyName_;
  std::string timeName_;
  std::string topicName_;
  std::string partitionName_;
  std::string offsetName_;
};

}  // namespace

InputFormatPtr readKafkaFormat(const JsonField& field, FormatUse use) {
  if (use == FormatUse::Files) {
    field["type"].reject("[kafka] reads only Kafka's messages; use its valueFormat");
  }
  return std::make_shared<KafkaFormat>(field);
}

}  // namespace henge
