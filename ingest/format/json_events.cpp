#include "ingest/format/json_events.hpp"

#include <simdjson.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace henge {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;

static_assert(kInputPadding >= simdjson::SIMDJSON_PADDING);

constexpr std::size_t kMaxEventDepth = 200;

/// simdjson's own check refuses integers past 64 bits, which are good JSON and good ids.
bool isJsonNumber(std::string_view text) {
  const auto skip = [&](std::string_view letters) {
    const bool found = !text.empty() && letters.find(text[0]) != std::string_view::npos;
    text.remove_prefix(found ? 1 : 0);
    return found;
  };
  const auto skipDigits = [&] {
    const auto* end = std::ranges::find_if(text, [](char letter) { return letter < '0' || letter > '9'; });
    const bool found = end != text.begin();
    text = {end, text.end()};
    return found;
  };
  skip("-");
  if (!skipDigits() || (skip(".") && !skipDigits())) {
    return false;
  }
  if (skip("eE")) {
    skip("+-");
    return skipDigits() && text.empty();
  }
  return text.empty();
}

/// The length of the object that `text` starts with, or of all of it if that never closes.
std::size_t objectLength(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    at += quoted && letter == '\\' ? 1 : 0;
    quoted = quoted != (letter == '"');
    depth += !quoted && letter == '{' ? 1 : 0;
    if (!quoted && letter == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

/// What people and Python most often write that is not JSON. simdjson calls all of it an improper structure.
std::optional<std::string_view> findCommonMistake(std::string_view text) {
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto rest = text.substr(at);
    at += quoted && rest[0] == '\\' ? 1 : 0;
    quoted = quoted != (rest[0] == '"');
    if (quoted) {
      continue;
    }
    if (rest.starts_with("NaN") || rest.starts_with("Infinity")) {
      return "NaN and Infinity are not JSON numbers; write null instead";
    }
    if (rest[0] == '\'') {
      return "names and texts need double quotes, not single ones";
    }
    if (rest[0] == ',' && trim(rest.substr(1)).substr(0, 1).find_first_of("}]") == 0) {
      return "a comma must not come before a closing bracket";
    }
  }
  return std::nullopt;
}

std::string describeJsonError(error_code error, std::string_view event) {
  switch (error) {
    case simdjson::UTF8_ERROR:
      return "The text is not UTF-8";
    case simdjson::DEPTH_ERROR:
      return fmt::format("The event nests deeper than {} levels", kMaxEventDepth);
    case simdjson::INCORRECT_TYPE:
      return "An event must be a JSON object";
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
      return "The JSON object is cut short; in a file, each must be on one line";
    default:
      return fmt::format("Malformed JSON: {}",
                         findCommonMistake(event).value_or(simdjson::error_message(error)));
  }
}

}  // namespace

class JsonEvents::Parser {
 public:
  /// Fills the sink's fields. Says TRAILING_CONTENT if more follows the object.
  error_code parse(std::string_view text, EventSink& rows) {
    ondemand::document document;
    ondemand::object event;
    if (auto error = parser_.iterate(text.data(), text.size(), text.size() + kInputPadding).get(document)) {
      return error;
    }
    if (auto error = document.get_object().get(event)) {
      return error;
    }
    for (auto member : event) {
      std::string_view name;
      if (auto error = member.unescaped_key().get(name)) {
        return error;
      }
      auto value = member.value();
      if (auto error = readValue(value, rows.field(name), 0)) {
        return error;
      }
    }
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS ? simdjson::SUCCESS
                                                                          : simdjson::TRAILING_CONTENT;
  }

 private:
  using Value = simdjson::simdjson_result<ondemand::value>;

  /// Values that nothing reads are visited too, because simdjson checks only what is visited.
  static error_code readValue(Value& value, EventField* field, std::size_t depth) {
    ondemand::json_type type{};
    if (auto error = value.type().get(type)) {
      return error;
    }
    if (type == ondemand::json_type::array || type == ondemand::json_type::object) {
      return readContainer(value, type, field, depth + 1);
    }
    Scalar scalar{Scalar::Kind::Text};
    if (type == ondemand::json_type::string) {
      if (auto error = value.get_string().get(scalar.text)) {
        return error;
      }
    } else if (auto error = readToken(value.value_unsafe().raw_json_token(), type, scalar)) {
      return error;
    }
    if (field != nullptr && !field->isNested) {
      field->values.push_back(scalar);
    }
    return simdjson::SUCCESS;
  }

  static error_code readToken(std::string_view token, ondemand::json_type type, Scalar& scalar) {
    while (static_cast<unsigned char>(token.back()) <= ' ') {
      token.remove_suffix(1);
    }
    if (type == ondemand::json_type::number) {
      scalar = {Scalar::Kind::Number, token};
      return isJsonNumber(token) ? simdjson::SUCCESS : simdjson::NUMBER_ERROR;
    }
    scalar = {token == "null" ? Scalar::Kind::Null : Scalar::Kind::Boolean, token};
    return token == "null" || token == "true" || token == "false" ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
  }

  static error_code readContainer(Value& value, ondemand::json_type type, EventField* field,
                                  std::size_t depth) {
    if (depth > kMaxEventDepth) {
      return simdjson::DEPTH_ERROR;
    }
    if (field != nullptr && (type == ondemand::json_type::object || depth > 1)) {
      field->isNested = true;
      field->values.clear();
    }
    if (type == ondemand::json_type::array) {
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

  ondemand::parser parser_;
};

JsonEvents::JsonEvents(EventSink& rows) : rows_(rows), parser_(std::make_unique<Parser>()) {}

JsonEvents::~JsonEvents() = default;

void JsonEvents::readRecord(std::string_view text, const EventPlace& place) {
  // Files that were joined with cat have marks in the middle.
  text = trim(withoutByteOrderMark(text));
  bool split = false;
  while (!text.empty()) {
    const auto event = text.substr(0, split ? objectLength(text) : text.size());
    const auto error = parser_->parse(event, rows_);
    if (error != simdjson::SUCCESS && !split && text[0] == '{' && objectLength(text) < text.size()) {
      rows_.forgetEvent();
      split = true;
      continue;
    }
    if (error == simdjson::SUCCESS) {
      rows_.endEvent(place, event);
    } else {
      rows_.rejectEvent(place, event, describeJsonError(error, event));
    }
    text = trim(text.substr(event.size()));
  }
}

void JsonEvents::readLines(std::string_view text, EventPlace place, std::int64_t step) {
  // A file with CR alone between its lines would otherwise be searched to its end for every line.
  for (auto lineFeed = text.find('\n'); !text.empty(); place.number += step) {
    const auto line = text.substr(0, std::min(lineFeed, text.substr(0, lineFeed).find('\r')));
    readRecord(line, place);
    const auto used = std::min(text.size(), line.size() + (line.size() + 1 == lineFeed ? 2 : 1));
    text.remove_prefix(used);
    if (lineFeed != std::string_view::npos) {
      lineFeed = lineFeed < used ? text.find('\n') : lineFeed - used;
    }
  }
}

}  // namespace henge
