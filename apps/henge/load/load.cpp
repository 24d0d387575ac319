#include "apps/henge/load/load.hpp"

#include "apps/henge/load/flag_checks.hpp"
#include "apps/henge/load/flag_terms.hpp"
#include "apps/henge/load/task_run.hpp"
#include "base/json_writer.hpp"

namespace henge::loading {
namespace {

constexpr std::size_t kShownBadRows = 5;

/// Empty if there is no such datasource.
StoredColumns fetchStoredColumns(const std::string& datasource, client::ServerClient& server) {
  JsonWriter query;
  query.beginObject().key("query").text(
      "SELECT COLUMN_NAME, DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = 'druid' AND "
      "TABLE_NAME = ?");
  query.key("parameters")
      .beginArray()
      .beginObject()
      .key("type")
      .text("VARCHAR")
      .key("value")
      .text(datasource);
  const auto rows = server.send("POST", "/druid/v2/sql", query.endObject().endArray().endObject().take());
  const JsonDocument answer(fmt::format(R"({{"rows": {}}})", rows));
  StoredColumns stored;
  for (const auto& row : answer.root()["rows"].items()) {
    stored[row["COLUMN_NAME"].text()] = row["DATA_TYPE"].text();
  }
  return stored;
}

class Load {
 public:
  Load(const LoadOptions& options, client::ServerClient& server, Notes& notes)
      : options_(options), server_(server), notes_(notes) {}

  std::string run() {
    auto spec = attempt([&] { return prepare(); });
    if (!spec.ok()) {
      const Error error(spec.error().kind(), explain(spec.error().what()));
      throw error.kind() == ErrorKind::Cancelled ? withNothingStored(error) : Error(error);
    }
    if (options_.printsSpec) {
      return spec.value().json;
    }
    notes_.say(fmt::format("This load {}.", spec.value().effect));
    auto task = attempt([&] { return runLoadTask(spec.value(), *files_, server_, notes_); });
    if (!task.ok()) {
      throw Error(task.error().kind(), explain(task.error().what()));
    }
    return report(task.value(), spec.value().datasource);
  }

 private:
  [[nodiscard]] std::string explain(const std::string& message) const {
    return options_.specFile.empty() ? inFlagTerms(message) : message;
  }

  LoadSpec prepare() {
    checkFlags(options_);
    const auto given = options_.specFile.empty() ? std::nullopt : std::optional(readGivenSpec(options_));
    // A mistyped name is told first, and a pipe is not used up while there is no server.
    if (std::ranges::any_of(options_.files, isPipe)) {
      greetServer();
    }
    auto& files = files_.emplace(options_.files, server_, notes_);
    if (options_.printsSpec) {
      return makeSpec(files, {}, options_, notes_);
    }
    files.checkUploadLimits();
    greetServer();
    if (given) {
      return *given;
    }
    return makeSpec(files,
                    options_.replaces ? StoredColumns() : fetchStoredColumns(options_.datasource, server_),
                    options_, notes_);
  }

  /// Once it has answered, later requests outlast a broker that is not ready yet.
  void greetServer() {
    if (!options_.printsSpec) {
      server_.send("GET", "/status/health");
    }
  }

  std::string report(const EndedTask& task, const std::string& datasource) {
    const JsonDocument document(task.reports);
    const auto payload = document.root()["ingestionStatsAndErrors"]["payload"];
    const auto counts = payload["rowStats"]["buildSegments"];
    const auto flawed = counts["processedWithError"].integer(0);
    const auto rows = counts["processed"].integer(0) + flawed;
    const auto segments = payload["segmentsPublished"].integer(0);
    notes_.say(fmt::format("Loaded {} into [{}], in {}.", readableCount(rows, "row"), datasource,
                           readableCount(segments, "segment")));
    JsonWriter out;
    out.beginObject().key("task").text(task.id).key("datasource").text(datasource).key("rows").integer(rows);
    for (const auto& [key, meaning] :
         {std::pair{"processedWithError", "Loaded with an error, such as null for a bad value"},
          {"unparseable", "Left out as unreadable"},
          {"thrownAway", "Left out by the intervals or the filter"}}) {
      const auto count = counts[key].integer(0);
      out.key(key).integer(count);
      if (count > 0) {
        notes_.say(fmt::format("{}: {}.", meaning, readableCount(count, "row")));
      }
    }
    out.key("segments").integer(segments).key("badRows").beginArray();
    reportBadRows(payload["unparseableEvents"]["buildSegments"].items(), out);
    return out.endArray().endObject().take();
  }

  void reportBadRows(const std::vector<JsonField>& rows, JsonWriter& out) {
    for (std::size_t number = 0; const auto& row : rows) {
      const auto problem = explain(row["details"].texts().at(0));
      out.beginObject().key("place").text(row["place"].text()).key("problem").text(problem);
      out.key("input").text(row["input"].text()).endObject();
      if (++number <= kShownBadRows) {
        notes_.say(fmt::format("  {}: {}", row["place"].text(), problem));
        notes_.say("    " + excerpt(row["input"].text()));
      }
    }
  }

  const LoadOptions& options_;
  client::ServerClient& server_;
  Notes& notes_;
  std::optional<LocalFiles> files_;
};

}  // namespace
}  // namespace henge::loading

namespace henge {

std::string loadFiles(const LoadOptions& options, client::ServerClient& server, std::ostream& notes,
                      bool showsProgress) {
  loading::Notes lines(notes, showsProgress);
  return loading::Load(options, server, lines).run();
}

}  // namespace henge
