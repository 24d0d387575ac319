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

void refuseDaysAsTime(const Plan& plan, const FormatContext& context) {
  const auto& fields = plan.root().members;
  const auto time = std::ranges::find(fields, context.timeField, &Step::Member::name);
  if (plan.options().timesAsText || !context.storesTimeField || time == fields.end()) {
    return;
  }
  const auto isDate = [](const Step::Member& member) {
    return member.step->logical.meaning == LogicalType::Meaning::Date;
  };
  if (isDate(*time) ||
      (time->step->written == Kind::Union && std::ranges::any_of(time->step->members, isDate))) {
    fail(ErrorKind::InvalidInput,
         "The time field [{}] is a date, which Avro counts in days; set timesAsText in the inputFormat",
         excerpt(context.timeField));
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
