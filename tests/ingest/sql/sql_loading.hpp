// Runs SQL tasks one after another, and keeps what they publish for the next to read.
#pragma once

#include "ingest/sql/sql_spec.hpp"
#include "query/sql/request/posted_query.hpp"
#include "tests/ingest/loading.hpp"

namespace henge::test {

/// A table of those lines of JSON.
inline std::string externalJson(std::string_view lines, std::string_view columns) {
  JsonWriter source;
  source.beginObject().key("type").text("inline").key("data").text(lines).endObject();
  return fmt::format(R"(TABLE(EXTERN('{}', '{{"type":"json"}}')) EXTEND ({}))", source.take(), columns);
}

struct SqlLoader : Loader {
  using Loader::Loader;

  [[nodiscard]] std::string specOf(std::string text, std::string_view parameters = "[]") const {
    Catalog catalog;
    for (const auto& segment : published) {
      catalog.segments.emplace(segment.file.id, segment);
    }
    SqlSpec spec{sql::readPostedJson(fmt::format(R"({{"query": "", "parameters": {}}})", parameters)).request,
                 fromMillis(1000),
                 schemasOf(catalog),
                 {"names"}};
    spec.request.text = std::move(text);
    return writeSqlSpec(spec, {"query-1"});
  }

  [[nodiscard]] TaskEntry describe(std::string text) const {
    return describeTask(specOf(std::move(text)), IngestContext::kDefaultMaxTimeChunks);
  }

  /// The rows that the statement stores, or its error. Leaves all else in `outcome`.
  Lines sql(std::string text, std::string_view parameters = "[]") {
    outcome = runTask({specOf(std::move(text), parameters), {fromMillis(++versions)}, published, lookups},
                      context());
    published.insert(published.end(), outcome.segments.begin(), outcome.segments.end());
    return outcome.error ? Lines{*outcome.error} : read(outcome.segments);
  }

  std::vector<SegmentEntry> published;
  NamedLookups lookups;
  LoadOutcome outcome;
};

}  // namespace henge::test
