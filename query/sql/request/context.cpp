#include "query/sql/request/context.hpp"

#include "base/iso_time.hpp"
#include "base/json_writer.hpp"
#include "query/native/context.hpp"

namespace henge::sql {
namespace {

Value assignedValueOf(const ast::Node& node) {
  if (node.kind != ast::Node::Kind::Literal) {
    return std::string(kStructuredValue);
  }
  if (node.type.kind == TypeKind::Boolean && !isNull(node.value)) {
    return node.value == Value(0) ? "false" : "true";
  }
  return node.value;
}

/// In Druid some of these reach the native query that a statement becomes, and change its rows.
void refuseOtherAnswers(const JsonField& context) {
  native::refuseUnsupportedOptions(context);
  for (const auto* key : {"sqlFinalizeOuterSketches", "grandTotal", "executionMode"}) {
    context[key].refuseIfSet();
  }
  if (const auto skips = context["skipEmptyBuckets"]; !skips.flagOr(true)) {
    skips.reject("cannot be false in SQL; use a timeseries query");
  }
  if (const auto finalizes = context["finalize"]; !finalizes.flagOr(true)) {
    finalizes.reject("cannot be false in SQL; functions such as DS_HLL give sketches");
  }
  context["engine"].allowOnly({"native"});
}

Settings readSettings(const JsonField& context, Timestamp now) {
  Settings settings{.now = now};
  if (const auto zone = context["sqlTimeZone"]; zone.present()) {
    settings.zone = zone.parsed(TimeZone::named);
    settings.zoneName = zone.text();
  }
  if (const auto time = context["sqlCurrentTimestamp"]; time.present()) {
    settings.now = std::holds_alternative<std::int64_t>(time.scalar())
                       ? fromMillis(time.integer(INT64_MIN))
                       : time.parsed([](std::string_view text) { return parseTime(text); });
    if (!kEternity.contains(settings.now)) {
      time.reject("is out of range");
    }
  }
  if (const auto limit = context["sqlOuterLimit"]; limit.present()) {
    settings.outerLimit = limit.integer(0);
  }
  settings.approximatesCountDistinct =
      context["useApproximateCountDistinct"].flagOr(settings.approximatesCountDistinct);
  settings.groupsMultiValues = context["groupByEnableMultiValueUnnesting"].flagOr(settings.groupsMultiValues);
  return settings;
}

}  // namespace

void applyAssignments(Context& context, std::span<const ast::Assignment> assignments) {
  for (const auto& assignment : assignments) {
    context[assignment.name] = assignedValueOf(assignment.value);
  }
}

std::optional<std::string> queryIdIn(const Context& context) {
  const auto given = context.find("sqlQueryId");
  if (given == context.end() || isNull(given->second) || given->second == Value("")) {
    return std::nullopt;
  }
  if (given->second == Value(std::string(kStructuredValue))) {
    fail(ErrorKind::InvalidInput, "Field [context.sqlQueryId]: must be a string");
  }
  return std::get<std::string>(convert(given->second, ValueType::String));
}

JsonDocument documentOf(const Context& context) {
  JsonWriter out;
  out.beginObject().key("context").beginObject();
  for (const auto& [key, value] : context) {
    out.key(key).value(value);
  }
  return JsonDocument(out.endObject().endObject().take());
}

void refuseMiscasedKeys(const JsonField& context, std::initializer_list<std::string_view> keys) {
  for (const auto& given : context.keys()) {
    for (const auto key : keys) {
      if (given != key && lowerCase(given) == lowerCase(key)) {
        context[given].reject(fmt::format("must be written [{}]", key));
      }
    }
  }
}

Options readContext(const Context& context, Timestamp now) {
  const auto document = documentOf(context);
  const auto keys = document.root()["context"];
  refuseOtherAnswers(keys);
  refuseMiscasedKeys(keys, {"sqlTimeZone", "sqlCurrentTimestamp", "sqlOuterLimit", "sqlStringifyArrays",
                            "useApproximateCountDistinct", "groupByEnableMultiValueUnnesting"});
  Options options{readSettings(keys, now), native::readTimeout(keys), native::readOptions(keys)};
  if (const auto stringifies = keys["sqlStringifyArrays"]; stringifies.present()) {
    options.stringifiesArrays = stringifies.flagOr(true);
  }
  return options;
}

}  // namespace henge::sql
