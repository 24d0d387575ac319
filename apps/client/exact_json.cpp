#include "apps/client/exact_json.hpp"

#include <boost/json/basic_parser_impl.hpp>

#include "base/json_reader.hpp"

namespace henge::client {

/// Takes the events of Boost's parser, whose own tree would turn digits into doubles.
class ExactJsonBuilder {
 public:
  using Kind = ExactJson::Kind;
  using Text = boost::json::string_view;
  using Code = boost::json::error_code;

  explicit ExactJsonBuilder(std::function<void(ExactJson)> takeItem) : takeItem_(std::move(takeItem)) {}

  // NOLINTBEGIN(readability-identifier-naming)
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  static bool on_document_begin(Code&) { return true; }
  static bool on_document_end(Code&) { return true; }
  static bool on_comment_part(Text, Code&) { return true; }
  static bool on_comment(Text, Code&) { return true; }
  bool on_array_begin(Code&) { return begin(Kind::List); }
  bool on_object_begin(Code&) { return begin(Kind::Object); }
  bool on_array_end(std::size_t, Code&) { return end(); }
  bool on_object_end(std::size_t, Code&) { return end(); }
  bool on_key_part(Text part, std::size_t, Code&) { return collect(part); }
  bool on_string_part(Text part, std::size_t, Code&) { return collect(part); }
  bool on_number_part(Text part, Code&) { return collect(part); }
  bool on_string(Text last, std::size_t, Code&) { return add({Kind::Text, whole(last)}); }
  bool on_int64(std::int64_t, Text last, Code&) { return add({Kind::Number, whole(last)}); }
  bool on_uint64(std::uint64_t, Text last, Code&) { return add({Kind::Number, whole(last)}); }
  bool on_double(double, Text last, Code&) { return add({Kind::Number, whole(last)}); }
  bool on_bool(bool flag, Code&) { return add({Kind::Flag, flag ? "true" : "false"}); }
  bool on_null(Code&) { return add({}); }

  bool on_key(Text last, std::size_t, Code&) {
    open_.back().keys.push_back(whole(last));
    return true;
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  bool collect(Text part) {
    parts_.append(part.data(), part.size());
    return true;
  }

  std::string whole(Text last) {
    collect(last);
    return std::exchange(parts_, {});
  }

  bool begin(Kind kind) {
    open_.push_back({kind});
    return open_.front().kind == Kind::List;
  }

  bool end() {
    auto ended = std::move(open_.back());
    open_.pop_back();
    return open_.empty() || add(std::move(ended));
  }

  bool add(ExactJson value) {
    if (open_.size() == 1) {
      takeItem_(std::move(value));
    } else if (!open_.empty()) {
      open_.back().items.push_back(std::move(value));
    }
    return !open_.empty();
  }

  std::function<void(ExactJson)> takeItem_;
  std::vector<ExactJson> open_;
  std::string parts_;
};

struct JsonItemReader::Parser {
  explicit Parser(std::function<void(ExactJson)> takeItem) : events(options(), std::move(takeItem)) {}

  static boost::json::parse_options options() {
    boost::json::parse_options options;
    options.max_depth = JsonDocument::kMaxDepth + 1;
    return options;
  }

  boost::json::basic_parser<ExactJsonBuilder> events;
};

JsonItemReader::JsonItemReader(std::function<void(ExactJson)> takeItem)
    : parser_(std::make_unique<Parser>(std::move(takeItem))) {}

JsonItemReader::~JsonItemReader() = default;

void JsonItemReader::read(std::string_view piece) {
  auto& events = parser_->events;
  boost::json::error_code problem;
  const auto taken = events.write_some(!piece.empty(), piece.data(), piece.size(), problem);
  if (problem || taken < piece.size() || (piece.empty() && !events.done())) {
    fail(ErrorKind::InvalidInput, "The answer is not a whole JSON list, as Henge's are; check --url");
  }
}

ExactJson ExactJson::parse(std::string_view json) {
  std::vector<ExactJson> values;
  JsonItemReader reader([&](ExactJson value) { values.push_back(std::move(value)); });
  const auto read = attempt([&] {
    reader.read(fmt::format("[{}]", json));
    reader.read("");
  });
  if (!read.ok() || values.size() != 1) {
    fail(ErrorKind::InvalidInput, "[{}] is not valid JSON", excerpt(json));
  }
  return std::move(values.front());
}

const ExactJson& ExactJson::operator[](std::string_view key) const {
  static const ExactJson kAbsent;
  // Of two members with one key, the server takes the later.
  const auto found = std::find(keys.rbegin(), keys.rend(), key);
  return found == keys.rend() ? kAbsent : items[keys.rend() - found - 1];
}

ExactJson& ExactJson::member(const std::string& key) {
  kind = Kind::Object;
  if (const auto found = std::find(keys.rbegin(), keys.rend(), key); found != keys.rend()) {
    return items[keys.rend() - found - 1];
  }
  keys.push_back(key);
  return items.emplace_back();
}

JsonWriter& ExactJson::write(JsonWriter& out) const {
  switch (kind) {
    case Kind::Null:
      return out.null();
    case Kind::Text:
      return out.text(text);
    case Kind::List:
      out.beginArray();
      for (const auto& item : items) {
        item.write(out);
      }
      return out.endArray();
    case Kind::Object:
      out.beginObject();
      for (std::size_t at = 0; at < keys.size(); ++at) {
        items[at].write(out.key(keys[at]));
      }
      return out.endObject();
    default:
      return out.token(text);
  }
}

std::string ExactJson::plain() const {
  JsonWriter out;
  return kind == Kind::Text ? text : write(out).take();
}

}  // namespace henge::client
