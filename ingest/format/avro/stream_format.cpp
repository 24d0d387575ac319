// Druid's avro_stream, with the decoders that need no registry.
#include "ingest/format/avro/avro_format.hpp"
#include "ingest/format/avro/container.hpp"
#include "ingest/format/avro/records.hpp"

namespace henge::avro {
namespace {

/// A version, which is 1, and the schema's id with its high byte first.
constexpr std::size_t kPrefixBytes = 5;

class StreamFormat final : public InputFormat {
 public:
  explicit StreamFormat(const JsonField& field) : settings_(readSettings(field)) {
    static const Choices<bool> kHasIds{{"schema_inline", false}, {"multiple_schemas_inline", true}};
    const auto decoder = field["avroBytesDecoder"].required();
    hasIds_ = decoder["type"].choose(kHasIds);
    if (!hasIds_) {
      addPlan(0, decoder["schema"]);
      return;
    }
    const auto schemas = decoder["schemas"];
    for (const auto& key : schemas.keys()) {
      const auto id = parseLong(key);
      if (!id) {
        schemas.reject(fmt::format("has the id [{}], which is not a whole number", excerpt(key)));
      }
      addPlan(*id, schemas[key]);
    }
    if (plans_.empty()) {
      schemas.reject("must hold at least one schema");
    }
  }

  [[nodiscard]] BlockReader readFile(ByteStream& /*stream*/, std::string name, std::size_t /*blockBytes*/,
                                     const FormatContext& /*context*/) const override {
    fail(ErrorKind::InvalidInput, "[{}] is a file, which avro_stream cannot read; use avro_ocf", name);
  }

  [[nodiscard]] MessageParser readMessages(EventSink& sink, const FormatContext& context) const override {
    return [this, &sink, context, events = std::make_shared<JsonEvents>(sink, settings_.flatten)](
               std::string_view message, const EventPlace& place) {
      // A tombstone.
      if (message.empty()) {
        return;
      }
      if (auto json = attempt([&] { return decode(message, context); }); json.ok()) {
        deliver(std::move(json.value()), place, *events);
      } else {
        rejectMessage(message, place, describeFailure(message, json.error()), sink);
      }
    };
  }

 private:
  void addPlan(std::int64_t id, const JsonField& field) {
    const auto schema = readSchema(field);
    plans_.try_emplace(id, *schema, *schema, settings_.options);
  }

  [[nodiscard]] std::string decode(std::string_view message, const FormatContext& context) const {
    ByteReader bytes(message);
    std::int64_t id = 0;
    if (hasIds_) {
      if (message.size() < kPrefixBytes || bytes.fixed<std::uint8_t>() != 1) {
        fail(ErrorKind::InvalidInput, "The message does not begin with the byte 1 and a schema's id");
      }
      id = static_cast<std::int32_t>(__builtin_bswap32(bytes.fixed<std::uint32_t>()));
    }
    const auto plan = plans_.find(id);
    if (plan == plans_.end()) {
      fail(ErrorKind::InvalidInput, "The spec has no schema with the id {}", id);
    }
    refuseDaysAsTime(plan->second, context);
    auto json = readDatum(plan->second, bytes);
    // Avro has no other check, and bytes of another schema often decode to something.
    if (bytes.remaining() > 0) {
      fail(ErrorKind::Corrupt, "The message is longer than its record");
    }
    return json;
  }

  static std::string describeFailure(std::string_view message, const Error& error) {
    if (message.starts_with(kMagic)) {
      return "The message is an Avro container; use the format avro_ocf";
    }
    if (error.kind() != ErrorKind::Corrupt) {
      return error.what();
    }
    return fmt::format(
        "The message is not one Avro record of the spec's schema{}",
        message[0] == '\0' ? "; it may begin with a schema registry's id, which is not supported" : "");
  }

  Settings settings_;
  bool hasIds_ = false;
  std::map<std::int64_t, Plan> plans_;
};

}  // namespace
}  // namespace henge::avro

namespace henge {

InputFormatPtr readAvroStreamFormat(const JsonField& field, FormatUse use) {
  if (use == FormatUse::Files) {
    field["type"].reject("[avro_stream] reads only streams; use avro_ocf for files");
  }
  return std::make_shared<avro::StreamFormat>(field);
}

}  // namespace henge
