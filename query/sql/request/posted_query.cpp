#include "query/sql/request/posted_query.hpp"

#include "query/sql/request/context.hpp"

namespace henge::sql {
namespace {

Context readPostedContext(const JsonField& field) {
  Context context;
  for (const auto& key : field.keys()) {
    const auto value = field[key];
    context[key] =
        value.isArray() || value.isObject() ? Value(std::string(kStructuredValue)) : value.scalar();
  }
  return context;
}

Parameter readPostedParameter(const JsonField& field) {
  using enum TypeKind;
  static const Choices<TypeKind> kTypes{
      {"VARCHAR", Varchar}, {"CHAR", Varchar},    {"LONGVARCHAR", Varchar}, {"NVARCHAR", Varchar},
      {"BIGINT", Bigint},   {"INTEGER", Integer}, {"SMALLINT", Integer},    {"TINYINT", Integer},
      {"DOUBLE", Double},   {"FLOAT", Float},     {"REAL", Float},          {"DECIMAL", Decimal},
      {"NUMERIC", Decimal}, {"BOOLEAN", Boolean}, {"BIT", Boolean},         {"TIMESTAMP", Timestamp},
      {"DATE", Date},       {"ARRAY", Array},     {"NULL", Null},           {"OTHER", Null}};
  Parameter parameter{{field.required()["type"].choose(kTypes)}};
  const auto value = field["value"];
  if (parameter.type.kind == Array && value.present()) {
    parameter.elements.emplace();
    std::ranges::transform(value.items(), std::back_inserter(*parameter.elements), &JsonField::scalar);
    return parameter;
  }
  parameter.value = value.scalar();
  // A date that is a number counts days.
  if (parameter.type.kind == Date && value.present() &&
      !std::holds_alternative<std::string>(parameter.value)) {
    const auto days = value.integer(toMillis(kEternity.start) / kDay.count());
    if (days > toMillis(kEternity.end) / kDay.count()) {
      value.reject("is out of range");
    }
    parameter.value = days * kDay.count();
  }
  return parameter;
}

AnswerShape readAnswerShape(const JsonField& body) {
  using enum AnswerFormat;
  static const Choices<AnswerFormat> kFormats{{"object", Objects},
                                              {"array", Arrays},
                                              {"objectLines", ObjectLines},
                                              {"arrayLines", ArrayLines},
                                              {"csv", Csv}};
  const AnswerShape shape{body["resultFormat"].chooseOr(kFormats, Objects), body["header"].flagOr(false),
                          body["typesHeader"].flagOr(false), body["sqlTypesHeader"].flagOr(false)};
  if (!shape.hasHeader && (shape.hasTypes || shape.hasSqlTypes)) {
    body[shape.hasTypes ? "typesHeader" : "sqlTypesHeader"].reject("needs [header] to be true");
  }
  return shape;
}

void writeParameter(JsonWriter& out, const Parameter& parameter) {
  out.beginObject().key("type").text(nameOf({parameter.type.kind})).key("value");
  const auto* millis = std::get_if<std::int64_t>(&parameter.value);
  if (parameter.elements) {
    out.values(*parameter.elements);
  } else if (parameter.type.kind == TypeKind::Date && millis != nullptr) {
    out.integer(floorDivide(*millis, kDay.count()));
  } else {
    out.value(parameter.value);
  }
  out.endObject();
}

}  // namespace

Request readRequest(const JsonField& body) {
  std::vector<Parameter> parameters;
  std::ranges::transform(body["parameters"].items(), std::back_inserter(parameters), readPostedParameter);
  return {body["query"].text(), readPostedContext(body["context"]), std::move(parameters)};
}

void writeRequest(JsonWriter& out, const Request& request) {
  out.key("query").text(request.text).key("context").beginObject();
  for (const auto& [key, value] : request.context) {
    out.key(key).value(value);
  }
  out.endObject().key("parameters").beginArray();
  for (const auto& parameter : request.parameters.value()) {
    writeParameter(out, parameter);
  }
  out.endArray();
}

PostedQuery readPostedJson(std::string_view json) {
  const JsonDocument document(json);
  return {readRequest(document.root()), readAnswerShape(document.root())};
}

PostedQuery readPostedText(std::string_view text) {
  auto statement = excerpt(withoutByteOrderMark(text), text.size());
  if (statement != withoutByteOrderMark(text)) {
    fail(ErrorKind::InvalidInput, "The body is not valid UTF-8");
  }
  return {{std::move(statement), {}, std::vector<Parameter>()}};
}

}  // namespace henge::sql
