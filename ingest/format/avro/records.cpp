#include "ingest/format/avro/records.hpp"

#include "base/json_copy.hpp"

namespace henge::avro {

Settings readSettings(const JsonField& field) {
  field["fromPigAvroStorage"].refuseIfSet();
  // An older spec's parser has it in its parseSpec.
  const auto holder = field["parseSpec"].present() ? field["parseSpec"] : field;
  return {{field["binaryAsString"].flagOr(false), field["extractUnionsByType"].flagOr(false),
           field["timesAsText"].flagOr(false)},
          readFlattenSpec(holder["flattenSpec"])};
}

std::shared_ptr<const Schema> readSchema(const JsonField& field) {
  const auto json = field.isObject() || field.isArray() ? copyJson(field) : field.text();
  try {
    return std::make_shared<const Schema>(json);
  } catch (const Error& error) {
    field.reject(error.what());
  }
}

void deliver(std::string json, const EventPlace& place, JsonEvents& events) {
  const auto size = json.size();
  json.append(kInputPadding, ' ');
  events.readRecord({json.data(), size}, place);
}

void rejectMessage(std::string_view message, const EventPlace& place, std::string problem, EventSink& sink) {
  constexpr std::size_t kQuotedBytes = 600;
  sink.rejectEvent(place, toBase64(message.substr(0, kQuotedBytes)), std::move(problem));
}

}  // namespace henge::avro
