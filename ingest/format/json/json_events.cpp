#include "ingest/format/json/json_events.hpp"

#include <simdjson.h>

#include "base/error.hpp"
#include "base/json_size.hpp"
#include "base/text.hpp"
#include "ingest/format/event_size.hpp"
#include "ingest/format/flatten/flattener.hpp"
#include "ingest/format/json/event_bounds.hpp"
#include "ingest/format/json/json_problems.hpp"

namespace henge {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;

static_assert(kInputPadding >= simdjson::SIMDJSON_PADDING);

/// simdjson's own check refuses integers past 64 bits, which are good JSON and good ids.
bool isJsonNumber(std::string_view text) {
  const auto skip = [&](auto... letters) {
    const bool found = (text.starts_with(letters) || ...);
    text.remove_prefix(found ? 1 : 0);
    return found;
  };
  const auto skipDigits = [&] {
    const auto* end = std::ranges::find_if(text, [](char letter) { return letter < '0' || letter > '9'; });
    const bool found = end != text.begin();
    text = {end, text.end()};
    return found;
  };
  skip('-');
  if (!skipDigits() || (skip('.') && !skipDigits())) {
    return false;
  }
  if (skip('e', 'E')) {
    skip('+', '-');
    return skipDigits() && text.empty();
  }
  return text.empty();
}

/// Of a text that simdjson has found to be closed before `end`, where a later token starts.
std::string_view upToLastQuote(const char* start, const char* end) {
  while (*--end != '"') {
  }
  return {start, end};
}

/// Replaces each escape that is half of a surrogate pair, as text that was cut within an emoji has.
std::string withoutLoneSurrogates(std::string_view json) {
  constexpr std::size_t kEscapeBytes = 6;
  const auto isHalf = [&](std::size_t at, std::string_view digits) {
    return at + kEscapeBytes <= json.size() && json.substr(at, 2) == "\\u" &&
           (json[at + 2] == 'd' || json[at + 2] == 'D') &&
           digits.find(json[at + 3]) != std::string_view::npos;
  };
  std::string mended(json);
  for (auto at = json.find('\\'); at != std::string_view::npos; at = json.find('\\', at + 2)) {
    if (isHalf(at, "89abAB") && isHalf(at + kEscapeBytes, "cdefCDEF")) {
      at += kEscapeBytes;
    } else if (isHalf(at, "89abcdefABCDEF")) {
      mended.replace(at + 2, 4, "fffd");
    }
  }
  return mended;
}

/// Drops what may stand between the events of a line, in an array or not.
std::string_view withoutSeparators(std::string_view text) {
  while (true) {
    // Files that were joined with cat have marks in the middle.
    const auto rest =
        withoutByteOrderMark(text.substr(std::min(text.size(), text.find_first_not_of(" \t,]"))));
    // A block may end between an array's bracket and its first item.
    const bool opensArray = rest.starts_with('[') && (startsArrayOfEvents(rest) || trim(rest).size() == 1);
    if (!opensArray && rest.size() == text.size()) {
      return text;
    }
    text = rest.substr(opensArray ? 1 : 0);
  }
}

}  // namespace

class JsonEvents::Parser {
 public:
  explicit Parser(FlattenSpecPtr flatten) {
    if (flatten) {
      flattener_.emplace(std::move(flatten));
    }
  }

  /// Fills the sink's fields. Says TRAILING_CONTENT if more follows the object.
  error_code parse(std::string_view text, EventSink& rows) {
    if (text.size() > kMaxEventValues && countJsonValues(text) > kMaxEventValues) {
      return simdjson::CAPACITY;
    }
    if (const auto error = parseAsWritten(text, rows); error != simdjson::STRING_ERROR) {
      return error;
    }
    rows.forgetEvent();
    mended_ = withoutLoneSurrogates(text).append(kInputPadding, ' ');
    return parseAsWritten({mended_.data(), text.size()}, rows);
  }

 private:
  using Value = simdjson::simdjson_result<ondemand::value>;

  [[gnu::flatten]] error_code parseAsWritten(std::string_view text, EventSink& rows) {
    hasEscapes_ = text.find('\\') != std::string_view::npos;
    ondemand::document document;
    ondemand::object event;
    if (auto error = parser_.iterate(text.data(), text.size(), text.size() + kInputPadding).get(document)) {
      return error;
    }
    if (auto error = document.get_object().get(event)) {
      return error;
    }
    if (auto error = flattener_ ? flatten(event, rows) : readMembers(event, [&](auto name, Value& value) {
          return readValue(value, rows.field(name), 0);
        })) {
      return error;
    }
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS ? simdjson::SUCCESS
                                                                          : simdjson::TRAILING_CONTENT;
  }

  template <class Read>
  error_code readMembers(ondemand::object& object, const Read& read) const {
    for (auto member : object) {
      if (auto error = member.error()) {
        return error;
      }
      auto value = member.value();
      std::string_view name;
      if (!hasEscapes_) {
        name = upToLastQuote(member.key().value_unsafe().raw(), value.value_unsafe().raw_json_token().data());
      } else if (auto error = member.unescaped_key().get(name)) {
        return error;
      }
      if (auto error = read(name, value)) {
        return error;
      }
    }
    return simdjson::SUCCESS;
  }

  /// Values that nothing reads are visited too, because simdjson checks only what is visited.
  error_code readValue(Value& value, EventField* field, std::size_t depth) const {
    ondemand::json_type type{};
    if (auto error = value.type().get(type)) {
      return error;
    }
    if (type == ondemand::json_type::array || type == ondemand::json_type::object) {
      return readContainer(value, type, field, depth + 1);
    }
    Scalar unread;
    return readScalar(value, type,
                      field != nullptr && !field->isNested ? field->values.emplace_back() : unread);
  }

  error_code readScalar(Value& value, ondemand::json_type type, Scalar& scalar) const {
    auto token = value.value_unsafe().raw_json_token();
    if (type == ondemand::json_type::string) {
      scalar.kind = Scalar::Kind::Text;
      if (hasEscapes_) {
        return value.get_string().get(scalar.text);
      }
      scalar.text = upToLastQuote(token.begin() + 1, token.end());
      return value.get_raw_json_string().error();
    }
    while (static_cast<unsigned char>(token.back()) <= ' ') {
      token.remove_suffix(1);
    }
    scalar.text = token;
    if (type == ondemand::json_type::number) {
      scalar.kind = Scalar::Kind::Number;
      return isJsonNumber(token) ? simdjson::SUCCESS : simdjson::NUMBER_ERROR;
    }
    scalar.kind = token == "null" ? Scalar::Kind::Null : Scalar::Kind::Boolean;
    return token == "null" || token == "true" || token == "false" ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
  }

  [[gnu::noinline]] error_code readContainer(Value& value, ondemand::json_type type, EventField* field,
                                             std::size_t depth) const {
    if (depth > kMaxEventDepth) {
      return simdjson::DEPTH_ERROR;
    }
    if (field != nullptr && (type == ondemand::json_type::object || depth > 1)) {
      field->isNested = true;
      field->values.clear();
    }
    if (type == ondemand::json_type::array) {
      if (field != nullptr) {
        field->isList = true;
      }
      for (auto item : value.get_array()) {
        if (auto error = readValue(item, field, depth)) {
          return error;
        }
      }
      return simdjson::SUCCESS;
    }
    for (auto member : value.get_object()) {
      auto inner = member.value();
      if (auto error = readValue(inner, nullptr, depth)) {
        return error;
      }
    }
    return simdjson::SUCCESS;
  }

  [[gnu::noinline]] error_code flatten(ondemand::object& event, EventSink& rows) {
    nodes_.assign(1, {JsonNode::Shape::Object});
    if (auto error =
            readMembers(event, [&](auto name, Value& value) { return addNode(value, name, 0, 1); })) {
      return error;
    }
    nodes_[0].span = nodes_.size();
    return flattener_->write(nodes_[0], rows) ? simdjson::SUCCESS : simdjson::CAPACITY;
  }

  error_code addNode(Value& value, std::string_view name, std::size_t parent, std::size_t depth) {
    ondemand::json_type type{};
    if (auto error = value.type().get(type)) {
      return error;
    }
    ++nodes_[parent].size;
    const auto at = nodes_.size();
    nodes_.push_back({.name = name});
    if (type != ondemand::json_type::array && type != ondemand::json_type::object) {
      return readScalar(value, type, nodes_[at].value);
    }
    if (depth > kMaxEventDepth) {
      return simdjson::DEPTH_ERROR;
    }
    nodes_[at].shape = type == ondemand::json_type::array ? JsonNode::Shape::List : JsonNode::Shape::Object;
    const auto error = addChildren(value, at, depth + 1);
    nodes_[at].span = nodes_.size() - at;
    return error;
  }

  error_code addChildren(Value& container, std::size_t parent, std::size_t depth) {
    if (nodes_[parent].shape == JsonNode::Shape::List) {
      for (auto item : container.get_array()) {
        if (auto error = addNode(item, {}, parent, depth)) {
          return error;
        }
      }
      return simdjson::SUCCESS;
    }
    ondemand::object object;
    if (auto error = container.get_object().get(object)) {
      return error;
    }
    return readMembers(object, [&](auto name, Value& value) { return addNode(value, name, parent, depth); });
  }

  ondemand::parser parser_;
  /// If the event has none, its names and texts are used where they stand.
  bool hasEscapes_ = false;
  std::string mended_;
  std::optional<Flattener> flattener_;
  std::vector<JsonNode> nodes_;
};

JsonEvents::JsonEvents(EventSink& rows, FlattenSpecPtr flatten)
    : rows_(rows), parser_(std::make_unique<Parser>(std::move(flatten))) {}

JsonEvents::~JsonEvents() = default;

void JsonEvents::readRecord(std::string_view text, const EventPlace& place) {
  if (!readIfOneEvent(text, place)) {
    readLines(text, place, 0);
  }
}

void JsonEvents::readLines(std::string_view text, EventPlace place, std::int64_t step) {
  while (!text.empty()) {
    auto length = firstLine(text).size();
    if (!readIfOneEvent(text.substr(0, length), place)) {
      length = readToLineEnd(text, place, step);
    }
    text.remove_prefix(length);
    text.remove_prefix(lineEndLength(text));
    place.number += step;
  }
}

bool JsonEvents::readIfOneEvent(std::string_view text, const EventPlace& place) {
  text = trim(text);
  if (!text.starts_with('{') || !text.ends_with('}')) {
    return false;
  }
  if (parser_->parse(text, rows_) != simdjson::SUCCESS) {
    rows_.forgetEvent();
    return false;
  }
  rows_.endEvent(place, text);
  return true;
}

std::size_t JsonEvents::readToLineEnd(std::string_view text, EventPlace& place, std::int64_t step) {
  const auto indent = text.find_first_not_of(" \t");
  auto rest = text;
  while (!(rest = withoutSeparators(rest)).empty() && !isLineEnd(rest[0])) {
    auto length = rest[0] == '{' ? 0 : firstLine(rest).size();
    if (length == 0) {
      const auto bounds = measureObject(rest);
      length = bounds.end == ObjectBounds::End::Closed ? bounds.length : brokenObjectLength(rest, indent);
    }
    const auto event = rest.substr(0, length);
    if (const auto error = rest[0] == '{' ? parser_->parse(event, rows_) : simdjson::INCORRECT_TYPE) {
      rows_.rejectEvent(place, event, describeJsonError(error, event));
    } else {
      rows_.endEvent(place, event);
    }
    place.number += step * countLineEnds(event);
    rest.remove_prefix(length);
  }
  return text.size() - rest.size();
}

}  // namespace henge
