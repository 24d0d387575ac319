#include "apps/client/indented_json.hpp"

namespace henge::client {
namespace {

constexpr std::size_t kWidestInline = 100;

/// Without line breaks, only until the text reaches `end`. Says whether all of it was written.
bool appendJson(std::string& out, const ExactJson& value, std::optional<std::size_t> depth, std::size_t end) {
  const bool isObject = value.kind == ExactJson::Kind::Object;
  if (!isObject && value.kind != ExactJson::Kind::List) {
    JsonWriter scalar;
    out += value.write(scalar).take();
    return out.size() <= end;
  }
  if (const auto start = out.size(); depth && !value.items.empty()) {
    if (appendJson(out, value, std::nullopt, out.rfind('\n') + kWidestInline)) {
      return true;
    }
    out.resize(start);
  }
  out += isObject ? '{' : '[';
  for (std::size_t at = 0; at < value.items.size() && out.size() <= end; ++at) {
    out += at == 0 ? "" : ",";
    depth ? out.append("\n").append(2 * (*depth + 1), ' ') : out.append(at == 0 ? "" : " ");
    out += isObject ? JsonWriter().text(value.keys[at]).take() + ": " : "";
    appendJson(out, value.items[at], depth ? std::optional(*depth + 1) : std::nullopt, end);
  }
  if (depth && !value.items.empty()) {
    out.append("\n").append(2 * *depth, ' ');
  }
  out += isObject ? '}' : ']';
  return out.size() <= end;
}

}  // namespace

std::string indentedJson(const ExactJson& value) {
  std::string out;
  appendJson(out, value, 0, SIZE_MAX);
  return out;
}

}  // namespace henge::client
