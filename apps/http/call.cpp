#include "apps/http/call.hpp"

#include "apps/http/gateway.hpp"
#include "base/iso_time.hpp"
#include "base/text.hpp"
#include "storage/remote/url.hpp"

namespace henge::http {

std::vector<std::pair<std::string, std::string>> readParameters(std::string_view query) {
  std::vector<std::pair<std::string, std::string>> parameters;
  while (!query.empty()) {
    const auto pair = query.substr(0, query.find('&'));
    const auto name = pair.substr(0, pair.find('='));
    parameters.emplace_back(decodeUrlPart(name),
                            decodeUrlPart(pair.substr(std::min(pair.size(), name.size() + 1))));
    query.remove_prefix(std::min(query.size(), pair.size() + 1));
  }
  return parameters;
}

std::optional<std::string> Call::parameter(const std::string& name) const {
  const auto given = parameters.find(name);
  return given == parameters.end() ? std::nullopt : std::optional(given->second);
}

std::vector<std::string> Call::values(const std::string& wanted) const {
  std::vector<std::string> values;
  for (auto& [name, value] : readParameters(query)) {
    if (name == wanted) {
      values.push_back(std::move(value));
    }
  }
  return values;
}

bool Call::flag(const std::string& name, bool fallback) const {
  const auto given = parameter(name);
  return given ? lowerCase(*given) == "true" : fallback;
}

Interval parseUrlInterval(std::string text) {
  std::ranges::replace(text, '_', '/');
  return parseInterval(text);
}

std::optional<Interval> intervalParameter(const Call& call) {
  const auto given = call.parameter("interval");
  return given ? std::optional(parseUrlInterval(*given)) : std::nullopt;
}

std::optional<std::size_t> countParameter(const Call& call, const std::string& name) {
  const auto given = call.parameter(name);
  if (!given) {
    return std::nullopt;
  }
  const auto count = parseLong(*given).value_or(-1);
  if (count < 0) {
    fail(ErrorKind::InvalidInput, "Parameter [{}] must be a whole number of at least 0, not [{}]", name,
         excerpt(*given));
  }
  return count;
}

const std::string& requiredParameter(const Call& call, const std::string& name) {
  const auto given = call.parameters.find(name);
  if (given == call.parameters.end()) {
    fail(ErrorKind::InvalidInput, "Parameter [{}] is required", name);
  }
  return given->second;
}

void sendWrittenLater(const Call& call, std::function<void(JsonWriter&)> write) {
  call.offload(
      [write = std::move(write)] {
        JsonWriter out;
        write(out);
        const unsigned status = out.size() == 0 ? 204 : 200;
        return Response{out.take(), status};
      },
      [](const Call& written, Response response) { written.respond(std::move(response)); });
}

}  // namespace henge::http
