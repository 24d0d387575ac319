// Prometheus's route, and the listing of the audit log.
#include <fmt/format.h>

#include "actors/node/directory.hpp"
#include "apps/http/monitoring/metrics/scrape.hpp"
#include "apps/http/monitoring/monitor.hpp"
#include "base/iso_time.hpp"
#include "base/json_writer.hpp"

namespace henge::http {
namespace {

constexpr std::uint64_t kDefaultAuditLimit = 100;
constexpr std::int64_t kMaxAuditLimit = 1000;

void getMetrics(const Call& call, std::string&& /*body*/) {
  scrape(call.gateway, [respond = call.respond](const Metrics& metrics) {
    respond({.body = metrics.text(), .contentType = "text/plain; version=0.0.4; charset=utf-8"});
  });
}

void checkAuditChoice(std::string_view name, std::string_view value,
                      std::initializer_list<std::string_view> choices) {
  if (std::ranges::find(choices, value) == choices.end()) {
    fail(ErrorKind::InvalidInput, "The audit log has no {} [{}]; use one of: {}", name, excerpt(value),
         fmt::join(choices, ", "));
  }
}

std::uint64_t readAuditLimit(const std::string& text) {
  const auto limit = parseLong(text);
  if (!limit || *limit < 1 || *limit > kMaxAuditLimit) {
    fail(ErrorKind::InvalidInput, "The limit must be from 1 to {}, not [{}]", kMaxAuditLimit, excerpt(text));
  }
  return *limit;
}

/// A misspelt filter must not pass for one that matches.
ListAudit readAuditFilter(const Call& call) {
  ListAudit filter{kEternity, {}, kDefaultAuditLimit};
  for (const auto& [name, value] : call.parameters) {
    checkAuditChoice("filter", name, {"caller", "datasource", "id", "kind", "outcome", "interval", "limit"});
    if (call.values(name).size() > 1) {
      fail(ErrorKind::InvalidInput, "The filter [{}] may be given only once", name);
    }
    if (name == "kind") {
      checkAuditChoice(name, value, {"query", "change", "refusal"});
    } else if (name == "outcome") {
      checkAuditChoice(name, value,
                       {"success", "invalid", "unauthenticated", "forbidden", "throttled", "cancelled",
                        "timeout", "unavailable", "failed"});
    }
    if (name == "interval") {
      filter.interval = parseInterval(value);
    } else if (name == "limit") {
      filter.limit = readAuditLimit(value);
    } else {
      filter.fields.emplace(name == "datasource" ? "datasources" : name, value);
    }
  }
  return filter;
}

using AuditAnswers = std::map<NodeId, Result<ListAudit::Answer>>;

std::string auditListingOf(AuditAnswers answers, const std::map<NodeId, std::string>& names,
                           std::size_t limit) {
  std::vector<AuditLine> lines;
  JsonWriter out;
  out.beginObject().key("nodes").beginArray();
  for (auto& [node, answer] : answers) {
    if (answer.ok()) {
      out.text(names.at(node));
      std::ranges::move(answer.value(), std::back_inserter(lines));
    }
  }
  out.endArray().key("unanswered").beginArray();
  for (const auto& [node, answer] : answers) {
    if (!answer.ok()) {
      out.beginObject().key("node").text(names.at(node)).key("error").text(answer.error().what()).endObject();
    }
  }
  keepLatest(lines, limit);
  out.endArray().key("records").beginArray();
  for (const auto& line : lines) {
    out.token(line.json);
  }
  return out.endArray().endObject().take();
}

void listAudit(const Call& call, std::string&& /*body*/) {
  const auto filter = readAuditFilter(call);
  std::map<NodeId, std::string> names;
  for (const auto& node : call.gateway.directory().nodes) {
    names.emplace(node.id, nameOf(node));
  }
  call.gateway.askEach(&NodeInfo::gateway, filter, [call, names, limit = filter.limit](AuditAnswers answers) {
    call.respond({auditListingOf(std::move(answers), names, limit)});
  });
}

}  // namespace

std::vector<Route> monitoringRoutes() {
  return {{"GET", "/metrics", getMetrics, Need::Monitor}, {"GET", "/henge/v1/audit", listAudit}};
}

}  // namespace henge::http
