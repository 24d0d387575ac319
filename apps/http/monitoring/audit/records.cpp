#include "apps/http/monitoring/audit/records.hpp"

#include <ranges>

#include "apps/http/inquiry.hpp"
#include "apps/http/monitoring/audit/masking.hpp"
#include "base/iso_time.hpp"
#include "base/json_writer.hpp"

namespace henge::http {
namespace {

constexpr std::size_t kMaxTextBytes = 4 * kKiB;
constexpr std::size_t kMaxStateBytes = 8 * kKiB;
constexpr std::size_t kMaxNoteBytes = kKiB;
constexpr std::size_t kMaxNameBytes = 256;
constexpr std::size_t kMaxRecordedDatasources = 32;

std::string_view outcomeOfStatus(unsigned status) {
  static const std::map<unsigned, std::string_view> kOutcomes{{0, "cancelled"},     {401, "unauthenticated"},
                                                              {403, "forbidden"},   {429, "throttled"},
                                                              {503, "unavailable"}, {504, "timeout"}};
  if (const auto known = kOutcomes.find(status); known != kOutcomes.end()) {
    return known->second;
  }
  if (status < 400) {
    return "success";
  }
  return status < 500 ? "invalid" : "failed";
}

void writeMasked(JsonWriter& out, std::string_view key, std::string_view text, std::size_t maxBytes) {
  out.key(key).text(excerpt(withoutSecrets(text), maxBytes));
}

JsonWriter beginRecord(const RecordHead& head, std::string_view id, std::string_view kind,
                       const Caller& caller) {
  JsonWriter out;
  out.beginObject().key("time").text(formatTime(head.time));
  writeMasked(out, "id", id, kMaxNameBytes);
  out.key("kind").text(kind).key("caller").text(caller.name);
  out.key("address").text(excerpt(caller.address)).key("node").text(head.node);
  return out;
}

void writeDatasources(JsonWriter& out, const std::set<std::string>& names) {
  out.key("datasources").beginArray();
  for (const auto& name : names | std::views::take(kMaxRecordedDatasources)) {
    out.text(excerpt(withoutSecrets(name), kMaxNameBytes));
  }
  out.endArray();
}

void writeDuration(JsonWriter& out, std::chrono::microseconds duration) {
  out.key("durationMs").floating(std::chrono::duration<double, std::milli>(duration).count());
}

void writeError(JsonWriter& out, std::string_view message, std::string_view sent, std::string_view shown) {
  out.key("error").text(
      excerpt(messageWithoutSecrets(message.substr(0, kMaxTextBytes), sent, shown), kMaxNoteBytes));
}

}  // namespace

std::string_view outcomeOf(const std::optional<Error>& failure) {
  using enum ErrorKind;
  static const std::map<ErrorKind, std::string_view> kOutcomes{
      {InvalidInput, "invalid"},    {NotFound, "invalid"},
      {Conflict, "invalid"},        {ResourceLimit, "invalid"},
      {Timeout, "timeout"},         {Cancelled, "cancelled"},
      {Unavailable, "unavailable"}, {Unauthenticated, "unauthenticated"},
      {Forbidden, "forbidden"},     {TooMany, "throttled"}};
  if (!failure) {
    return "success";
  }
  const auto known = kOutcomes.find(failure->kind());
  return known == kOutcomes.end() ? "failed" : known->second;
}

std::string jsonOf(const RecordHead& head, const QueryRecord& query, bool isRefusal) {
  auto out = beginRecord(head, query.id, isRefusal ? "refusal" : "query", *query.caller);
  const auto shown = withoutSecrets(*query.text);
  out.key("type").text(excerpt(query.type)).key("text").text(excerpt(shown, kMaxTextBytes));
  if (!query.parameters.empty()) {
    out.key("parameters").text(excerpt(valuesWithoutSecrets(query.parameters, *query.text), kMaxNoteBytes));
  }
  writeDatasources(out, query.datasources);
  writeDuration(out, query.duration);
  out.key("bytes").count(query.bytes).key("outcome").text(outcomeOf(query.failure));
  if (!query.answeredBy.empty()) {
    out.key("answeredBy").text(excerpt(query.answeredBy));
  }
  if (query.failure) {
    writeError(out, query.failure->what(), *query.text, shown);
  }
  return out.endObject().take();
}

std::string jsonOf(const RecordHead& head, const RequestRecord& request) {
  auto out = beginRecord(head, request.id, request.isChange ? "change" : "refusal", *request.caller);
  if (!request.method.empty()) {
    out.key("method").text(request.method);
    const auto parameters = request.query.empty() ? "" : "?" + parametersWithoutSecrets(request.query);
    writeMasked(out, "path", request.path + parameters, kMaxNoteBytes);
  }
  writeDatasources(out, request.datasource.empty() ? std::set<std::string>() : std::set{request.datasource});
  out.key("status").count(request.status).key("outcome").text(outcomeOfStatus(request.status));
  const auto shown = withoutSecrets(request.request);
  if (request.status >= 400) {
    writeError(out, errorMessageIn(request.answer), request.request, shown);
  }
  if (!request.isChange) {
    return out.key("count").count(request.count).endObject().take();
  }
  writeDuration(out, request.duration);
  if (!request.comment.empty()) {
    writeMasked(out, "comment", request.comment, kMaxNoteBytes);
  }
  out.key("text").text(excerpt(shown, kMaxStateBytes));
  if (request.status < 400) {
    writeMasked(out, "answer", request.answer, kMaxNoteBytes);
  }
  for (const auto& [key, state] : {std::pair{"before", &request.before}, {"after", &request.after}}) {
    if (*state) {
      writeMasked(out, key, **state, kMaxStateBytes);
    } else {
      out.key(key).null();
    }
  }
  return out.endObject().take();
}

std::string errorMessageIn(std::string_view body) {
  auto message = attempt([&] {
    const JsonDocument document(body);
    const auto error = document.root()["error"];
    return (error.isObject() ? error : document.root())["errorMessage"].text();
  });
  return message.ok() ? std::move(message.value()) : std::string(trim(body));
}

std::optional<Timestamp> timeOfRecord(std::string_view json) {
  constexpr std::string_view kStart = R"({"time":")";
  if (!json.starts_with(kStart)) {
    return std::nullopt;
  }
  json.remove_prefix(kStart.size());
  return tryParseTime(json.substr(0, json.find('"')));
}

}  // namespace henge::http
