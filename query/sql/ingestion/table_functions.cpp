#include "query/sql/ingestion/table_functions.hpp"

#include <filesystem>

#include "base/array.hpp"
#include "base/json_reader.hpp"
#include "base/json_writer.hpp"
#include "query/sql/planner/binder.hpp"

namespace henge::sql {
namespace {

/// A call's values by name. Each is taken once, so that those left over can be refused.
class TableArguments {
 public:
  TableArguments(const ast::TableCall& call, planner::Planning& planning) : function_(call.function) {
    static constexpr std::array kOfExtern{"inputSource", "inputFormat", "signature"};
    const planner::Attributes none;
    const planner::Binder binder{&planning, nullptr, function_, &none};
    for (std::size_t at = 0; at < call.arguments.size(); ++at) {
      const auto& [written, node] = call.arguments[at];
      if (written.empty() && (function_ != "EXTERN" || at >= kOfExtern.size())) {
        ast::failAt(node.position, "This argument of {} needs a name, as in format => 'csv'", function_);
      }
      const std::string name = written.empty() ? kOfExtern.at(at) : written;
      if (!given_.emplace(lowerCase(name), Given{name, textsOf(node, binder), node.position}).second) {
        ast::failAt(node.position, "{} is given [{}] twice", function_, excerpt(name));
      }
    }
  }

  /// Empty if it is left out or null. One string is a list of one.
  std::vector<std::string> takeList(std::string_view name) {
    auto found = given_.extract(lowerCase(name));
    return found ? std::move(found.mapped().texts) : std::vector<std::string>();
  }

  std::optional<std::string> take(std::string_view name) {
    auto texts = takeList(name);
    if (texts.size() > 1) {
      fail(ErrorKind::InvalidInput, "The argument [{}] of {} takes one value", name, function_);
    }
    return texts.empty() ? std::nullopt : std::optional(std::move(texts[0]));
  }

  std::string takeRequired(std::string_view name) {
    auto text = take(name);
    if (!text) {
      fail(ErrorKind::InvalidInput, "{} needs the argument [{}]", function_, name);
    }
    return std::move(*text);
  }

  /// Writes those that are given as members of the same names.
  void copy(JsonWriter& out, std::initializer_list<std::string_view> names) {
    for (const auto name : names) {
      if (const auto text = take(name)) {
        out.key(name).text(*text);
      }
    }
  }

  void refuseOthers() const {
    if (!given_.empty()) {
      const auto& other = given_.begin()->second;
      ast::failAt(other.position, "{} takes no argument [{}] here", function_, excerpt(other.name));
    }
  }

 private:
  struct Given {
    std::string name;
    std::vector<std::string> texts;
    ast::Position position;
  };

  static std::vector<std::string> textsOf(const ast::Node& node, const planner::Binder& binder) {
    const auto [expr, type] = binder.bind(node);
    std::vector values{constantOf(expr).value_or(Value())};
    if (const auto* bytes = std::get_if<std::string>(values.data());
        bytes != nullptr && type.kind == TypeKind::Array) {
      values = decodeArray(*bytes, elementTypeOf(valueTypeOf(type)));
    }
    std::vector<std::string> texts;
    for (const auto& value : values) {
      if (!isNull(value)) {
        texts.push_back(std::get<std::string>(convert(value, ValueType::String)));
      }
    }
    return texts;
  }

  std::string function_;
  /// By names in lower case.
  std::map<std::string, Given> given_;
};

void writeList(JsonWriter& out, std::string_view name, const std::vector<std::string>& texts) {
  if (!texts.empty()) {
    out.key(name).texts(texts);
  }
}

void writeHttpSource(JsonWriter& out, TableArguments& arguments) {
  writeList(out.text("http"), "uris", arguments.takeList("uris"));
  if (const auto user = arguments.take("userName")) {
    out.key("httpAuthenticationUsername").text(*user);
  }
  if (const auto password = arguments.take("password")) {
    out.key("httpAuthenticationPassword").text(*password);
  } else if (const auto variable = arguments.take("passwordEnvVar")) {
    out.key("httpAuthenticationPassword").beginObject().key("type").text("environment");
    out.key("variable").text(*variable).endObject();
  }
  if (const auto text = arguments.take("headers")) {
    const JsonDocument headers(*text);
    out.key("requestHeaders").beginObject();
    for (const auto& name : headers.root().keys()) {
      out.key(name).text(headers.root()[name].text());
    }
    out.endObject();
  }
}

void writeInlineSource(JsonWriter& out, TableArguments& arguments) {
  std::string data;
  for (const auto& line : arguments.takeList("data")) {
    data.append(line).push_back('\n');
  }
  out.text("inline").key("data").text(data);
}

void writeLocalSource(JsonWriter& out, TableArguments& arguments) {
  out.text("local");
  auto files = arguments.takeList("files");
  if (files.empty()) {
    out.key("baseDir").text(arguments.takeRequired("baseDir"));
    out.key("filter").text(arguments.take("filter").value_or("*"));
    return;
  }
  const std::filesystem::path folder = arguments.take("baseDir").value_or("");
  for (auto& file : files) {
    file = folder / file;
  }
  writeList(out, "files", files);
}

void writeS3Source(JsonWriter& out, TableArguments& arguments) {
  writeList(out.text("s3"), "uris", arguments.takeList("uris"));
  writeList(out, "prefixes", arguments.takeList("prefixes"));
  if (const auto bucket = arguments.take("bucket")) {
    out.key("objects").beginArray();
    for (const auto& path : arguments.takeList("paths")) {
      out.beginObject().key("bucket").text(*bucket).key("path").text(path).endObject();
    }
    out.endArray();
  }
  arguments.copy(out, {"objectGlob"});
  JsonWriter properties;
  arguments.copy(properties, {"accessKeyId", "secretAccessKey", "sessionToken", "assumeRoleArn"});
  if (properties.size() > 0) {
    out.key("properties").token('{' + properties.take() + '}');
  }
}

std::string sourceOfShorthand(std::string_view function, TableArguments& arguments) {
  static const std::map<std::string_view, void (*)(JsonWriter&, TableArguments&)> kWriters{
      {"HTTP", writeHttpSource},
      {"INLINE", writeInlineSource},
      {"LOCALFILES", writeLocalSource},
      {"S3", writeS3Source}};
  JsonWriter out;
  kWriters.at(function)(out.beginObject().key("type"), arguments);
  return out.endObject().take();
}

std::string formatOfShorthand(TableArguments& arguments, const std::vector<Field>& fields) {
  const auto type = lowerCase(arguments.takeRequired("format"));
  JsonWriter out;
  out.beginObject().key("type").text(type);
  if (type == "csv" || type == "tsv") {
    arguments.copy(out, {"listDelimiter", "skipHeaderRows", "delimiter"});
    std::vector<std::string> names;
    std::ranges::transform(fields, std::back_inserter(names), &Field::name);
    writeList(out, "columns", names);
  }
  return out.endObject().take();
}

std::vector<Field> readSignature(std::string_view json) {
  auto document = attempt([&] { return JsonDocument(fmt::format(R"({{"signature":{}}})", json)); });
  if (!document.ok()) {
    fail(ErrorKind::InvalidInput,
         R"(The signature is not JSON such as [{{"name": "page", "type": "string"}}])");
  }
  std::vector<Field> fields;
  for (const auto& column : document.value().root()["signature"].items()) {
    const auto type = typeNamed(column["type"].text());
    if (!type) {
      column["type"].reject("must be string, long, float, double, or an array such as ARRAY<STRING>");
    }
    fields.push_back({column["name"].text(), *type});
  }
  return fields;
}

Type typeOfExternal(const Field& field) {
  const auto kind = field.type.kind == TypeKind::Array ? field.type.element : field.type.kind;
  if (isTime(kind) || kind == TypeKind::Boolean) {
    fail(ErrorKind::InvalidInput,
         "Column [{}] cannot be read as {}; read it as VARCHAR, and convert that with {}",
         excerpt(field.name), nameOf({kind}), isTime(kind) ? "TIME_PARSE" : "CAST");
  }
  if (field.name != kTimeColumn) {
    return typeOfStored(valueTypeOf(field.type), field.type.complexName);
  }
  if (valueTypeOf(field.type) != ValueType::Long) {
    fail(ErrorKind::InvalidInput,
         "An external column named __time must be a BIGINT of milliseconds, which also reads ISO 8601 times; "
         "give any other time another name");
  }
  return {TypeKind::Timestamp};
}

}  // namespace

ExternalTable readTableCall(const ast::TableCall& call, planner::Planning& planning) {
  TableArguments arguments(call, planning);
  ExternalTable table;
  auto fields = call.columns;
  if (call.function == "EXTERN") {
    table.inputSource = arguments.takeRequired("inputSource");
    table.inputFormat = arguments.takeRequired("inputFormat");
    if (const auto signature = arguments.take("signature")) {
      if (!fields.empty()) {
        fail(ErrorKind::InvalidInput, "EXTERN takes a signature or EXTEND, but not both");
      }
      fields = readSignature(*signature);
    }
  } else {
    table.inputSource = sourceOfShorthand(call.function, arguments);
    table.inputFormat = formatOfShorthand(arguments, fields);
  }
  arguments.refuseOthers();
  if (fields.empty() || fields.size() > planner::kMaxListItems) {
    fail(ErrorKind::InvalidInput, "{} needs 1 to {} columns, as in EXTEND (page VARCHAR, bytes BIGINT)",
         call.function, planner::kMaxListItems);
  }
  ColumnNames names;
  for (const auto& field : fields) {
    if (!names.insert(field.name).second) {
      fail(ErrorKind::InvalidInput, "Column [{}] of {} is declared twice", excerpt(field.name),
           call.function);
    }
    table.columns.push_back({{field.name, typeOfExternal(field)}, {}});
  }
  return table;
}

}  // namespace henge::sql
