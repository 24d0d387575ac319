// Native queries.
#include "apps/http/answer_stream.hpp"
#include "apps/http/traffic/forwarding.hpp"
#include "apps/http/traffic/query_reads.hpp"
#include "query/native/native_query.hpp"

namespace henge::http {
namespace {

void answerOrForward(const Call& call, const InquiryPtr& inquiry, native::Query query) {
  auto& record = inquiry->record();
  for (const auto* scan : scansOf(query.plan)) {
    record.datasources.insert(scan->datasources.begin(), scan->datasources.end());
  }
  const auto* rule = inquiry->route();
  if (rule == nullptr || rule->cluster.empty()) {
    streamAnswer(call, inquiry, std::move(query));
    return;
  }
  inquiry->admit(query.plan);
  if (readsLookupTable(query.plan)) {
    refuseToForward(rule->cluster, "a lookup");
  }
  forwardQuery(call, inquiry, {rule->cluster, "/druid/v2", record.text, query.timeout});
}

void postQuery(const Call& call, std::string&& body) {
  const auto text = std::make_shared<const std::string>(std::move(body));
  const auto inquiry = std::make_shared<Inquiry>(call, "native", text);
  const auto answer = [call, inquiry](Result<native::Query> parsed) {
    auto& record = inquiry->record();
    const auto streaming = attempt([&] {
      auto& query = parsed.value();
      record.type = query.type;
      record.id = query.id.empty() ? record.id : query.id;
      answerOrForward(call, inquiry, std::move(query));
    });
    if (!streaming.ok()) {
      inquiry->finish(streaming.error());
      auto refusal = queryErrorResponse(streaming.error());
      refusal.headers.emplace_back("X-Druid-Query-Id", record.id);
      inquiry->addHeadersTo(refusal);
      call.respond(std::move(refusal));
    }
  };
  const auto read = [text, inquiry, abandoned = call.abandoned] {
    inquiry->matchText();
    std::optional<native::Query> query;
    inquiry->prepare([&] { query = native::readQuery(*text); }, abandoned);
    return std::move(query).value();
  };
  call.gateway.offload(call.gateway.services().runtime.drivers(), read, answer);
}

void cancelQuery(const Call& call, std::string&& /*body*/) {
  cancelQueries(call, [call](bool /*found*/) { call.respond({{}, 202}); });
}

}  // namespace

std::vector<Route> queryRoutes() {
  return {{"POST", "/druid/v2", postQuery, Need::QueryToken},
          {"DELETE", "/druid/v2/*", cancelQuery, Need::QueryToken}};
}

}  // namespace henge::http
