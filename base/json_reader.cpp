#include "base/json_reader.hpp"

#include <algorithm>
#include <cmath>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>

#include "base/json_edit.hpp"
#include "base/json_list.hpp"
#include "base/json_mask.hpp"
#include "base/json_writer.hpp"

namespace henge {
namespace {

namespace json = boost::json;

/// Builds the same tree as json::parse, but reads doubles from their text: Boost.JSON 1.81 misrounds them.
// NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static): Boost's
// interface
struct ExactTreeBuilder {
  static constexpr std::size_t max_object_size = json::object::max_size();
  static constexpr std::size_t max_array_size = json::array::max_size();
  static constexpr std::size_t max_key_size = json::string::max_size();
  static constexpr std::size_t max_string_size = json::string::max_size();
  using Text = json::string_view;
  using Code = json::error_code;

  json::value_stack stack;
  std::string numberStart;

  bool on_document_begin(Code&) { return true; }
  bool on_document_end(Code&) { return true; }
  bool on_object_begin(Code&) { return true; }
  bool on_array_begin(Code&) { return true; }
  bool on_comment_part(Text, Code&) { return true; }
  bool on_comment(Text, Code&) { return true; }
  bool on_object_end(std::size_t size, Code&) { return stack.push_object(size), true; }
  bool on_array_end(std::size_t size, Code&) { return stack.push_array(size), true; }
  bool on_key_part(Text text, std::size_t, Code&) { return stack.push_chars(text), true; }
  bool on_key(Text text, std::size_t, Code&) { return stack.push_key(text), true; }
  bool on_string_part(Text text, std::size_t, Code&) { return stack.push_chars(text), true; }
  bool on_string(Text text, std::size_t, Code&) { return stack.push_string(text), true; }
  bool on_bool(bool value, Code&) { return stack.push_bool(value), true; }
  bool on_null(Code&) { return stack.push_null(), true; }
  bool on_number_part(Text text, Code&) { return numberStart.append(text), true; }
  bool on_int64(std::int64_t value, Text, Code&) {
    return numberStart.clear(), stack.push_int64(value), true;
  }
  bool on_uint64(std::uint64_t value, Text text, Code& code) {
    return on_double(static_cast<double>(value), text, code);
  }
  bool on_double(double rough, Text text, Code&) {
    stack.push_double(parseDouble(std::exchange(numberStart, {}).append(text)).value_or(rough));
    return true;
  }
};
// NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)

[[noreturn]] void failAt(std::string_view text, std::size_t offset, std::string_view problem) {
  const auto before = text.substr(0, offset);
  fail(ErrorKind::InvalidInput, "The body is not valid JSON at line {}, column {}: {}",
       std::ranges::count(before, '\n') + 1, offset - before.rfind('\n'), problem);
}

std::shared_ptr<const json::value> parseTree(std::string_view text) {
  text = withoutByteOrderMark(text);
  json::parse_options options;
  options.max_depth = JsonDocument::kMaxDepth;
  json::basic_parser<ExactTreeBuilder> parser(options);
  parser.handler().stack.reset();
  json::error_code problem;
  const auto used = parser.write_some(false, text.data(), text.size(), problem);
  if (problem == json::error::too_deep) {
    fail(ErrorKind::InvalidInput, "The body nests deeper than the limit of {} levels",
         JsonDocument::kMaxDepth);
  }
  if (problem || used < text.size()) {
    failAt(text, used, problem ? problem.message() : "more follows the end");
  }
  return std::make_shared<const json::value>(parser.handler().stack.release());
}

/// Each item of a list has its own copy of the list's path, so a long one loses its beginning.
std::string shortenedPath(std::string_view path) {
  constexpr std::size_t kMostPathBytes = 100;
  if (path.size() <= kMostPathBytes) {
    return std::string(path);
  }
  const auto step = path.find('.', path.size() - kMostPathBytes);
  return step == std::string_view::npos ? excerpt(path, kMostPathBytes)
                                        : fmt::format("..{}", path.substr(step));
}

void writeMasked(JsonWriter& out, const json::value& value, std::vector<std::string_view>& keys,
                 const JsonMask& mask) {
  if (const auto* object = value.if_object()) {
    out.beginObject();
    for (const auto& member : *object) {
      writeMasked(out.key(keys.emplace_back(member.key())), member.value(), keys, mask);
      keys.pop_back();
    }
    out.endObject();
  } else if (const auto* array = value.if_array()) {
    out.beginArray();
    for (const auto& item : *array) {
      writeMasked(out, item, keys, mask);
    }
    out.endArray();
  } else if (value.is_null() || value.is_bool()) {
    value.is_null() ? out.null() : out.flag(value.get_bool());
  } else {
    const JsonField field(&value, "");
    const auto masked = mask(keys, field.text());
    masked ? out.text(*masked) : out.value(field.scalar());
  }
}

}  // namespace

std::string maskJson(std::string_view text, const JsonMask& mask) {
  JsonWriter out;
  std::vector<std::string_view> keys;
  writeMasked(out, *parseTree(text), keys, mask);
  return out.take();
}

std::string withJsonFlag(std::string_view text, std::string_view key, bool value) {
  auto tree = *parseTree(text);
  tree.as_object()[key] = value;
  JsonWriter out;
  std::vector<std::string_view> keys;
  writeMasked(out, tree, keys, [](auto /*keys*/, auto /*value*/) { return std::optional<std::string>(); });
  return out.take();
}

bool areSameJson(std::string_view one, std::string_view other) {
  return *parseTree(one) == *parseTree(other);
}

JsonList::JsonList(std::string_view text) : value_(parseTree(text)) {
  if (!value_->is_array()) {
    fail(ErrorKind::InvalidInput, "The body must be a JSON list");
  }
}

JsonDocument::JsonDocument(std::string_view text) : value_(parseTree(text)) {
  if (!value_->is_object()) {
    fail(ErrorKind::InvalidInput, "The body must be a JSON object");
  }
}

JsonField::JsonField(const json::value* value, std::string path)
    : value_(value != nullptr && value->is_null() ? nullptr : value), path_(std::move(path)) {}

bool JsonField::isObject() const {
  return present() && value_->is_object();
}

bool JsonField::isArray() const {
  return present() && value_->is_array();
}

JsonField JsonField::operator[](std::string_view key) const {
  if (present() && !isObject()) {
    reject("must be an object");
  }
  return {present() ? value_->get_object().if_contains(key) : nullptr,
          path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key)};
}

std::vector<JsonField> JsonField::items() const {
  std::vector<JsonField> items;
  if (!present()) {
    return items;
  }
  if (!isArray()) {
    reject("must be a list");
  }
  const auto path = shortenedPath(path_);
  items.reserve(value_->get_array().size());
  for (const auto& item : value_->get_array()) {
    items.emplace_back(&item, fmt::format("{}[{}]", path, items.size()));
  }
  return items;
}

std::vector<std::string> JsonField::keys() const {
  std::vector<std::string> keys;
  if (!present()) {
    return keys;
  }
  if (!isObject()) {
    reject("must be an object");
  }
  for (const auto& member : value_->get_object()) {
    keys.emplace_back(member.key());
  }
  return keys;
}

const JsonField& JsonField::required() const {
  if (!present()) {
    reject("is required");
  }
  return *this;
}

Value JsonField::scalar() const {
  if (!present()) {
    return {};
  }
  if (value_->is_structured()) {
    reject("must be a string or a number");
  }
  if (value_->is_string()) {
    return std::string(value_->get_string());
  }
  if (value_->is_bool()) {
    return std::string(value_->get_bool() ? "true" : "false");
  }
  return value_->is_int64() ? Value(value_->get_int64()) : Value(value_->get_double());
}

std::string JsonField::text() const {
  return std::get<std::string>(convert(required().scalar(), ValueType::String));
}

std::string JsonField::textOr(std::string_view fallback) const {
  return present() ? text() : std::string(fallback);
}

std::vector<std::string> JsonField::texts() const {
  std::vector<std::string> texts;
  for (const auto& item : items()) {
    texts.push_back(item.text());
  }
  return texts;
}

Value JsonField::number() const {
  auto number = parseNumber(trim(text()));
  if (isNull(number)) {
    reject(fmt::format("must be a number, not [{}]", excerpt(text())));
  }
  return number;
}

std::int64_t JsonField::integer(std::int64_t least, std::int64_t most) const {
  const auto given = number();
  const auto* fractional = std::get_if<double>(&given);
  const auto whole = std::get<std::int64_t>(convert(given, ValueType::Long));
  if ((fractional != nullptr && *fractional != std::trunc(*fractional)) || whole < least) {
    reject(fmt::format("must be a whole number of at least {}, not [{}]", least, excerpt(text())));
  }
  if (whole > most) {
    reject(fmt::format("must be at most {}", most));
  }
  return whole;
}

std::int64_t JsonField::integerOr(std::int64_t fallback, std::int64_t least, std::int64_t most) const {
  return present() ? integer(least, most) : fallback;
}

bool JsonField::flagOr(bool fallback) const {
  static const Choices<bool> kFlags{{"true", true}, {"false", false}};
  return chooseOr(kFlags, fallback);
}

void JsonField::reject(std::string_view problem) const {
  fail(ErrorKind::InvalidInput, "Field [{}]: {}", path_, problem);
}

void JsonField::allowOnly(std::initializer_list<std::string_view> names) const {
  Choices<bool> choices(names.size());
  std::ranges::transform(names, choices.begin(), [](auto name) { return std::pair(name, true); });
  std::ignore = chooseOr(choices, true);
}

void JsonField::refuseIfSet() const {
  const bool unset = !present() || (isArray() && value_->get_array().empty()) ||
                     (isObject() && value_->get_object().empty()) || *value_ == false || *value_ == "false";
  if (!unset) {
    reject("is not supported");
  }
}

}  // namespace henge
