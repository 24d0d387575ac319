#include "apps/http/avatica/request.hpp"

#include "base/calendar.hpp"
#include "base/json_reader.hpp"
#include "storage/policy/tokens.hpp"

namespace henge::http::avatica {
namespace {

using sql::TypeKind;

// These are kept for as long as the connection.
constexpr std::size_t kMaxConnectionIdBytes = 200;
constexpr std::size_t kMaxProperties = 200;
constexpr std::size_t kMaxPropertyBytes = 4096;

std::optional<std::string> optionalText(const JsonField& field) {
  return field.present() ? std::optional(field.text()) : std::nullopt;
}

/// A negative number stands for no limit.
std::optional<std::uint64_t> rowLimit(const JsonField& field) {
  const auto rows = field.integerOr(-1, INT64_MIN);
  return rows < 0 ? std::nullopt : std::optional<std::uint64_t>(rows);
}

std::int32_t javaInt(const JsonField& field) {
  const auto number = field.integerOr(0, INT32_MIN);
  if (number > INT32_MAX) {
    field.reject("does not fit in 32 bits");
  }
  return static_cast<std::int32_t>(number);
}

sql::Context readProperties(const JsonField& info) {
  sql::Context properties;
  const auto keys = info.keys();
  if (keys.size() > kMaxProperties) {
    info.reject(fmt::format("has more than {} properties", kMaxProperties));
  }
  for (const auto& key : keys) {
    if (key == "user" || key == "password" || !info[key].present()) {
      continue;
    }
    auto value = info[key].text();
    if (key.size() + value.size() > kMaxPropertyBytes) {
      info.reject(fmt::format("the property [{}] is longer than {} bytes", excerpt(key), kMaxPropertyBytes));
    }
    properties.emplace(key, std::move(value));
  }
  return properties;
}

/// From the name of the Java class that held the value. Null leaves the type to the value.
TypeKind kindOfRep(const JsonField& rep) {
  static const Choices<TypeKind> kKinds{{"BOOLEAN", TypeKind::Boolean},
                                        {"PRIMITIVE_BOOLEAN", TypeKind::Boolean},
                                        {"BYTE", TypeKind::Integer},
                                        {"PRIMITIVE_BYTE", TypeKind::Integer},
                                        {"SHORT", TypeKind::Integer},
                                        {"PRIMITIVE_SHORT", TypeKind::Integer},
                                        {"INTEGER", TypeKind::Integer},
                                        {"PRIMITIVE_INT", TypeKind::Integer},
                                        {"LONG", TypeKind::Bigint},
                                        {"PRIMITIVE_LONG", TypeKind::Bigint},
                                        {"FLOAT", TypeKind::Float},
                                        {"PRIMITIVE_FLOAT", TypeKind::Float},
                                        {"DOUBLE", TypeKind::Double},
                                        {"PRIMITIVE_DOUBLE", TypeKind::Double},
                                        {"STRING", TypeKind::Varchar},
                                        {"CHARACTER", TypeKind::Varchar},
                                        {"PRIMITIVE_CHAR", TypeKind::Varchar},
                                        {"JAVA_SQL_DATE", TypeKind::Date},
                                        {"JAVA_SQL_TIMESTAMP", TypeKind::Timestamp},
                                        {"JAVA_UTIL_DATE", TypeKind::Timestamp},
                                        {"ARRAY", TypeKind::Array},
                                        {"NUMBER", TypeKind::Null},
                                        {"OBJECT", TypeKind::Null}};
  if (rep.textOr("") == "JAVA_SQL_TIME") {
    rep.reject("SQL has no TIME type here; bind a timestamp or a string");
  }
  if (rep.textOr("") == "BYTE_STRING") {
    rep.reject("SQL has no binary type here; bind a string");
  }
  return rep.chooseOr(kKinds, TypeKind::Null);
}

Value readValue(const JsonField& value, TypeKind kind) {
  // A date travels as days.
  return value.present() && kind == TypeKind::Date ? Value(javaInt(value) * kDay.count()) : value.scalar();
}

sql::Parameter readParameter(const JsonField& typed) {
  const auto value = typed["value"];
  if (!value.present()) {
    return {};
  }
  const auto kind = kindOfRep(typed["type"]);
  if (kind != TypeKind::Array && !value.isArray()) {
    return {{kind}, readValue(value, kind)};
  }
  const auto element = kindOfRep(typed["componentType"]);
  if (element == TypeKind::Array) {
    typed.reject("an array of arrays is not supported");
  }
  std::vector<Value> elements;
  for (const auto& item : value.items()) {
    elements.push_back(readValue(item, element));
  }
  return {.type = {TypeKind::Array, element}, .elements = std::move(elements)};
}

std::vector<sql::Parameter> readParameters(const JsonField& list) {
  std::vector<sql::Parameter> parameters;
  for (const auto& typed : list.items()) {
    if (!typed.present()) {
      fail(ErrorKind::InvalidInput, "No value is bound to parameter {}", parameters.size() + 1);
    }
    parameters.push_back(readParameter(typed));
  }
  return parameters;
}

CatalogSearch readSearch(const JsonField& root) {
  const auto types = root["typeList"];
  return {optionalText(root["catalog"]), optionalText(root["schemaPattern"]),
          optionalText(root["tableNamePattern"]), optionalText(root["columnNamePattern"]),
          types.present() ? std::optional(types.texts()) : std::nullopt};
}

}  // namespace

Request readRequest(std::string_view json) {
  const JsonDocument document(json);
  const auto root = document.root();
  Request request{.kind = root["request"].text()};
  if (request.kind == "execute") {
    const auto handle = root["statementHandle"].required();
    request.connection = handle["connectionId"].text();
    request.statement = javaInt(handle["id"].required());
    request.sql = optionalText(handle["signature"]["sql"]);
    request.parameters = readParameters(root["parameterValues"]);
    // Despite its name, this is the statement's fetch size.
    request.frameRows = rowLimit(root["maxRowCount"]);
  } else {
    request.connection = root["connectionId"].text();
    request.statement = javaInt(root["statementId"]);
    request.sql = optionalText(root["sql"]);
    request.maxRows = rowLimit(root[root["maxRowsTotal"].present() ? "maxRowsTotal" : "maxRowCount"]);
    request.frameRows = rowLimit(root[request.kind == "fetch" ? "fetchMaxRowCount" : "maxRowsInFirstFrame"]);
  }
  if (request.connection.size() > kMaxConnectionIdBytes) {
    fail(ErrorKind::InvalidInput, "A connectionId has at most {} bytes", kMaxConnectionIdBytes);
  }
  request.properties = readProperties(root["info"]);
  if (const auto password = root["info"]["password"].textOr(""); !password.empty()) {
    request.passwordHash = hashOfSecret(password);
  }
  request.flags = {root["connProps"]["autoCommit"].flagOr(true), root["connProps"]["readOnly"].flagOr(true)};
  request.search = readSearch(root);
  request.offset = root["offset"].integerOr(0, 0);
  return request;
}

}  // namespace henge::http::avatica
