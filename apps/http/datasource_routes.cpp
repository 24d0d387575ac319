// The broker's lists of datasources and of their columns.
#include "apps/http/gateway.hpp"
#include "base/json_writer.hpp"

namespace henge::http {
namespace {

void listDatasources(const Call& call, std::string&& /*body*/) {
  call.gateway.request(call.gateway.broker(), DescribeDatasources{std::set<std::string>()},
                       call.unlessFailed([](const Call& asked, const Descriptions& all) {
                         JsonWriter out;
                         out.beginArray();
                         for (const auto& [name, schema] : all.datasources) {
                           if (asked.caller->mayRead(name)) {
                             out.text(name);
                           }
                         }
                         asked.respond({out.endArray().take()});
                       }));
}

/// As in Druid, a datasource that does not exist has no columns.
void sendDatasourceColumns(const Call& call, Descriptions all) {
  JsonWriter out;
  out.beginObject();
  for (const bool metrics : {false, true}) {
    out.key(metrics ? "metrics" : "dimensions").beginArray();
    for (const auto& column : all.datasources[call.id]) {
      if (column.isMetric == metrics && column.name != kTimeColumn) {
        out.text(column.name);
      }
    }
    out.endArray();
  }
  call.respond({out.endObject().take()});
}

void getDatasource(const Call& call, std::string&& /*body*/) {
  for (const auto* parameter : {"interval", "full"}) {
    if (call.parameters.contains(parameter)) {
      fail(ErrorKind::InvalidInput, "Parameter [{}] is not supported; use a segmentMetadata query",
           parameter);
    }
  }
  call.gateway.request(call.gateway.broker(), DescribeDatasources{std::set{call.id}, kRequestTimeout},
                       call.unlessFailed(sendDatasourceColumns), kRequestTimeout + 2s);
}

}  // namespace

std::vector<Route> datasourceRoutes() {
  return {{"GET", "/druid/v2/datasources", listDatasources, Need::QueryToken},
          {"GET", "/druid/v2/datasources/*", getDatasource, Need::ReadDatasource}};
}

}  // namespace henge::http
