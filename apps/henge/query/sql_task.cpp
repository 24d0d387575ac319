#include "apps/henge/query/sql_task.hpp"

#include "apps/client/server_client.hpp"
#include "storage/remote/url.hpp"

namespace henge {
namespace {

using client::ExactJson;

/// Gives its last status.
ExactJson awaitEnd(client::ServerClient& server, const std::string& taskPath) {
  for (Millis pause = 20ms;; pause = std::min<Millis>(2 * pause, 500ms)) {
    auto status = ExactJson::parse(server.send("GET", taskPath + "/status"))["status"];
    if (status["status"].text != "RUNNING") {
      return status;
    }
    server.pause(pause);
  }
}

void printCounts(const ExactJson& status, const ExactJson& reports, client::RowPrinter& printer) {
  const auto& report = reports["ingestionStatsAndErrors"]["payload"];
  const auto& rows = report["rowStats"]["buildSegments"];
  printer.setColumns({"task", "datasource", "processed", "processedWithError", "unparseable", "segments"});
  printer.add({status["id"], status["dataSource"], rows["processed"], rows["processedWithError"],
               rows["unparseable"], report["segmentsPublished"]});
}

}  // namespace

void awaitSqlTask(const std::string& task, const std::shared_ptr<client::Transport>& transport,
                  const std::stop_token& cancellation, client::RowPrinter& printer) {
  const auto path = "/druid/indexer/v1/task/" + encodeUrlPart(task);
  client::ServerClient server(transport, cancellation);
  client::ServerClient steadyServer(transport);
  auto status = attempt([&] { return awaitEnd(server, path); });
  const bool isCancelled = !status.ok() && status.error().kind() == ErrorKind::Cancelled;
  if (isCancelled) {
    // It may have published meanwhile, and then it succeeds.
    status = attempt([&] {
      steadyServer.send("POST", path + "/shutdown");
      return awaitEnd(steadyServer, path);
    });
  }
  if (!status.ok()) {
    fail(status.error().kind(), "{}. Task [{}] may still store its rows; sys.tasks will tell",
         status.error().what(), task);
  }
  if (status.value()["status"].text == "SUCCESS") {
    printCounts(status.value(), ExactJson::parse(steadyServer.send("GET", path + "/reports")), printer);
  } else if (isCancelled) {
    fail(ErrorKind::Cancelled, "Task [{}] was cancelled, and stored nothing", task);
  } else {
    fail(ErrorKind::Internal, "Task [{}] failed, and stored nothing: {}", task,
         status.value()["errorMsg"].text);
  }
}

}  // namespace henge
