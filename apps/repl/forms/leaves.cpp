#include "apps/repl/forms/leaves.hpp"

#include <numeric>

#include "base/iso_time.hpp"
#include "base/text.hpp"
#include "query/native/writers/cells.hpp"

namespace henge::repl {
namespace {

/// More than a chunk of a query has, but not all of a segment.
constexpr std::size_t kMostRowsShown = 10'000;

template <class T>
T expected(std::optional<T> value, std::string_view what, const Json& json) {
  if (!value) {
    fail(ErrorKind::InvalidInput, "must be {}, not {}", what, shown(json));
  }
  return std::move(*value);
}

}  // namespace

Json jsonOf(bool value) {
  return flagOf(value);
}

Json jsonOf(double value) {
  return floatingOf(value);
}

Json jsonOf(const std::string& value) {
  return textOf(value);
}

Json jsonOf(const Blob& value) {
  return textOf(toBase64(value.bytes()));
}

Json jsonOf(Timestamp value) {
  const bool hasDate = value >= kEternity.start && value <= kEternity.end;
  return hasDate ? textOf(formatTime(value)) : numberOf(toMillis(value));
}

Json jsonOf(const Interval& value) {
  return textOf(jsonOf(value.start).text + "/" + jsonOf(value.end).text);
}

Json jsonOf(const Value& value) {
  return std::visit(
      Overloaded{[](std::monostate) { return Json(); }, [](std::int64_t whole) { return numberOf(whole); },
                 [](const auto& other) { return jsonOf(other); }},
      value);
}

Json jsonOf(const Table& value) {
  std::vector<std::string> names;
  std::ranges::transform(value.columns, std::back_inserter(names), &NamedColumn::name);
  std::vector<std::uint32_t> first(std::min(value.rows, kMostRowsShown));
  std::iota(first.begin(), first.end(), 0);
  const native::Cells cells(value.take(first), names);
  JsonWriter out;
  out.beginObject().key("count").count(value.rows).key("rows").beginArray();
  for (const auto row : first) {
    cells.writeMembers(out.beginObject(), row);
    out.endObject();
  }
  return Json::parse(out.endArray().endObject().take());
}

Json jsonOfStatus(const Status& status) {
  auto figures = objectOf();
  for (const auto& [name, text] : status) {
    const auto count = parseLong(text);
    const bool isCount = count && std::to_string(*count) == text;
    figures.member(name) = isCount || text == "true" || text == "false" ? Json::parse(text) : textOf(text);
  }
  return figures;
}

void readLeaf(const Json& json, bool& value) {
  const bool isFlag = json.text == "true" || json.text == "false";
  value = expected(isFlag ? std::optional(json.text == "true") : std::nullopt, "true or false", json);
}

void readLeaf(const Json& json, double& value) {
  value = expected(parseDouble(json.text), "a number", json);
}

/// A list or an object is taken as its JSON, for the fields that hold a spec.
void readLeaf(const Json& json, std::string& value) {
  value = expected(json.kind == Json::Kind::Null ? std::nullopt : std::optional(json.plain()), "text", json);
}

void readLeaf(const Json& json, Blob& value) {
  value =
      Blob(expected(json.kind == Json::Kind::Text ? fromBase64(json.text) : std::nullopt, "Base64", json));
}

void readLeaf(const Json& json, Timestamp& value) {
  value = json.kind == Json::Kind::Number
              ? fromMillis(expected(parseLong(json.text), "whole milliseconds", json))
              : parseTime(json.plain());
}

void readLeaf(const Json& json, Interval& value) {
  value = parseInterval(json.plain());
}

void readLeaf(const Json& json, Value& value) {
  if (json.kind != Json::Kind::Null) {
    value = json.kind == Json::Kind::Number ? parseNumber(json.text) : Value(json.plain());
  }
}

void readLeaf(const Json& /*json*/, Table& /*value*/) {
  fail(ErrorKind::InvalidInput, "holds encoded rows, which cannot be typed; use `push` or `load`");
}

Millis readDuration(const Json& json) {
  const auto millis = parseLong(json.text);
  return millis ? durationOf(fmt::format("{}ms", *millis)) : durationOf(json.plain());
}

}  // namespace henge::repl
