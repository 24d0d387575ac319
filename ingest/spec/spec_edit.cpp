#include "ingest/spec/spec_edit.hpp"

#include <simdjson.h>

#include "base/json_writer.hpp"
#include "base/text.hpp"

namespace henge {
namespace {

/// Copies a JSON object but for the member at `path`, which becomes `json`.
std::string withMember(std::string_view object, std::span<const std::string_view> path,
                       std::string_view json) {
  if (path.empty()) {
    return std::string(json);
  }
  const simdjson::padded_string padded(object);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document = parser.iterate(padded);
  std::string_view inner = "{}";
  JsonWriter out;
  out.beginObject();
  for (auto member : document.get_object()) {
    const std::string_view name = member.unescaped_key();
    const auto value = trim(simdjson::to_json_string(member.value()).value());
    if (name == path.front()) {
      inner = value == "null" ? "{}" : value;
    } else if (name != "firehose" || path.front() != "inputSource") {
      out.key(name).token(value);
    }
  }
  return out.key(path.front()).token(withMember(inner, path.subspan(1), json)).endObject().take();
}

}  // namespace

std::string specWithMember(std::string_view spec, const std::vector<std::string_view>& path,
                           std::string_view json) {
  return withMember(withoutByteOrderMark(spec), path, json);
}

}  // namespace henge
