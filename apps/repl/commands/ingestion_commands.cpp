// Loads, tasks and supervisors.
#include <iostream>

#include <glob.h>
#include <unistd.h>

#include "apps/client/terminal.hpp"
#include "apps/henge/load/load.hpp"
#include "apps/http/node_ports.hpp"
#include "apps/repl/commands/command.hpp"
#include "storage/remote/url.hpp"

namespace henge::repl {
namespace {

const std::string kTasksPath = "/druid/indexer/v1/task";
const std::string kSupervisorsPath = "/druid/indexer/v1/supervisor";

/// As a shell would have expanded them.
std::vector<std::string> filesNamedBy(const std::vector<std::string>& patterns) {
  std::vector<std::string> files;
  for (const auto& typed : patterns) {
    const auto pattern = withHomeFolder(typed);
    if (pattern == "-") {
      fail(ErrorKind::InvalidInput,
           "Standard input is for statements here; name a file, or use `henge load -`");
    }
    glob_t found{};
    std::error_code unreadable;
    const bool isName = std::filesystem::exists(pattern, unreadable);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): only GLOB_TILDE makes it unsafe.
    if (isName || glob(pattern.c_str(), 0, nullptr, &found) != 0) {
      files.push_back(pattern);
    }
    files.insert(files.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
  }
  return files;
}

/// Only a node with deep storage takes files.
std::shared_ptr<client::Transport> uploadTransportOf(const Cluster& cluster, client::ServerOptions server) {
  if (!server.url.empty()) {
    return client::httpTransport(server);
  }
  if (!cluster.findNode("here").storageId.empty()) {
    return cluster.transport();
  }
  for (const auto& node : cluster.directory().nodes) {
    if (!node.storageId.empty() && node.facts.port != 0) {
      server.url = http::urlOf(node.facts);
      return client::httpTransport(server);
    }
  }
  fail(ErrorKind::Unavailable, "No node in contact has deep storage, and so none can take the files");
}

Json runLoad(const Arguments& arguments) {
  std::vector<std::string> words;
  std::ranges::transform(arguments.values, std::back_inserter(words), &Json::plain);
  auto request = arguments.session.readLoadFlags(std::move(words));
  if (!request.help.empty()) {
    return textOf(request.help);
  }
  request.options.files = filesNamedBy(request.options.files);
  request.options.specFile = withHomeFolder(request.options.specFile);
  client::ServerClient server(uploadTransportOf(arguments.cluster, request.server),
                              arguments.cluster.cancellation());
  return Json::parse(loadFiles(request.options, server, std::cerr, client::isTerminal(STDERR_FILENO)));
}

/// The notes of a load have said all that its counts would.
std::string drawLoad(const Json& outcome, std::size_t columns) {
  if (outcome.kind == Json::Kind::Text) {
    return drawLines(outcome, columns);
  }
  return contains(outcome, textOf("task")) ? "" : drawValue(outcome, columns);
}

Json submitSpec(const Arguments& arguments) {
  const auto spec = arguments.document(0);
  const bool isSupervisor = spec["type"].text == "kafka" || spec["type"].text == "push";
  const auto answer =
      arguments.cluster.call("POST", isSupervisor ? kSupervisorsPath : kTasksPath, spec.plain());
  return answer[isSupervisor ? "id" : "task"];
}

Json pushEvents(const Arguments& arguments) {
  std::string events;
  for (std::size_t place = 1; arguments.has(place); ++place) {
    events += arguments.documentText(place) + "\n";
  }
  return arguments.cluster.call("POST", "/v1/post/" + encodeUrlPart(arguments.text(0)), events)["result"];
}

Json listTasks(const Arguments& arguments) {
  const auto filter = arguments.has(0) ? "?datasource=" + encodeUrlPart(arguments.text(0)) : "";
  return arguments.cluster.call("GET", kTasksPath + "s" + filter);
}

std::string drawTasks(const Json& rows, std::size_t columns) {
  return drawSummary(rows, {"id", "dataSource", "status", "duration", "errorMsg"}, columns);
}

Json handleTask(const Arguments& arguments) {
  const auto path = kTasksPath + "/" + encodeUrlPart(arguments.text(0));
  const auto action = arguments.has(1) ? arguments.choice(1, {"log", "report", "spec", "stop"}) : "";
  if (action == "log" || action == "report") {
    return arguments.cluster.call("GET", path + (action == "log" ? "/log" : "/reports"));
  }
  if (action == "spec") {
    return arguments.cluster.call("GET", path)["payload"];
  }
  if (action == "stop") {
    arguments.cluster.call("POST", path + "/shutdown");
  }
  return arguments.cluster.call("GET", path + "/status")["status"];
}

std::string drawTask(const Json& value, std::size_t columns) {
  return value.kind == Json::Kind::Text ? drawLines(value, columns) : drawValue(value, columns);
}

Json statusOfSupervisor(const Cluster& cluster, const std::string& id) {
  return cluster.call("GET", kSupervisorsPath + "/" + encodeUrlPart(id) + "/status")["payload"];
}

Json listSupervisors(const Arguments& arguments) {
  auto rows = arguments.cluster.call("GET", kSupervisorsPath + "?state=true");
  for (auto& row : rows.items) {
    // It may have been terminated since.
    auto status = attempt([&] { return statusOfSupervisor(arguments.cluster, row["id"].text); });
    arguments.cluster.throwIfCancelled();
    row.member("lag") = status.ok() ? status.value()["aggregateLag"] : Json();
    row.member("rowsInMemory") = status.ok() ? status.value()["rowsInMemory"] : Json();
  }
  return rows;
}

std::string drawSupervisors(const Json& rows, std::size_t columns) {
  return drawSummary(rows, {"id", "dataSource", "detailedState", "healthy", "lag", "rowsInMemory"}, columns);
}

Json handleSupervisor(const Arguments& arguments) {
  if (!arguments.has(1)) {
    return statusOfSupervisor(arguments.cluster, arguments.text(0));
  }
  const auto path = kSupervisorsPath + "/" + encodeUrlPart(arguments.text(0));
  const auto action = arguments.choice(1, {"spec", "suspend", "resume", "terminate"});
  if (action == "spec") {
    return arguments.cluster.call("GET", path);
  }
  arguments.cluster.call("POST", path + "/" + action);
  return {};
}

}  // namespace

CommandGroup ingestionCommands() {
  return {"Ingestion",
          {{"load", "FILE...", "Load files, with the flags of `henge load`; see `load --help`", runLoad,
            drawLoad, "load visits-*.csv --datasource visits"},
           {"submit", "JSON", "Start a task or a supervisor from its spec, and give its id", submitSpec,
            drawValue, "let id = submit clicks.json"},
           {"push", "DATASOURCE JSON...", "Post events to a push supervisor", pushEvents, drawValue,
            R"(push clicks {time: "2024-03-04T10:00:00Z", page: "home"})"},
           {"tasks", "[DATASOURCE]", "List the tasks that wait, run, or ended within a day", listTasks,
            drawTasks},
           {"task", "TASK [log|report|spec|stop]", "Give a task's status or more, or stop it", handleTask,
            drawTask, R"(wait 5m until (task $id).status == "SUCCESS")"},
           {"supervisors", "", "List the supervisors, with their state and lag", listSupervisors,
            drawSupervisors},
           {"supervisor", "SUPERVISOR [spec|suspend|resume|terminate]",
            "Give a supervisor's status, or change it", handleSupervisor}}};
}

}  // namespace henge::repl
