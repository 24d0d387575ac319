// What `henge import` asks of a server.
//
//   BeginImport;  then each segment's file;  then StageSegments -> FinishImport -> AwaitQueryable
//
// The catalog hears of the folder first, so that it is collected whoever dies halfway. After a failure that
// may pass, it is the command that tries again, and so finds the leaders anew.
#include "apps/http/transfer/file_receiver.hpp"
#include "ingest/transfer/contents.hpp"

namespace henge::http {
namespace {

std::int64_t numberInPath(const std::string& text) {
  const auto number = parseLong(text).value_or(-1);
  if (number < 0) {
    fail(ErrorKind::InvalidInput, "The path has [{}] in place of a number", excerpt(text));
  }
  return number;
}

Version importInPath(const Call& call) {
  return {fromMillis(numberInPath(call.id))};
}

void acknowledgeImport(const Call& call, Done /*done*/) {
  call.respond({"{}"});
}

void postImportedFile(const Call& call, std::string&& /*body*/) {
  const auto version = importInPath(call);
  receiveImportedFile(call, {version, importedKeyOf(version, numberInPath(call.innerId)),
                             numberInPath(requiredParameter(call, "checksum"))});
}

/// Before anything is copied.
void checkCanTake(const Call& call, const DatasourceContents& contents) {
  if (!contents.segments.empty() && !call.gateway.directory().find(&NodeInfo::historical)) {
    fail(ErrorKind::Unavailable, "No node with the historical role is in contact to load the segments");
  }
}

void beginImport(const Call& call, std::string&& body) {
  const auto sendVersion = [](const Call& begun, const Record& record) {
    JsonWriter out;
    begun.respond(
        {out.beginObject().key("import").integer(toMillis(record.lastVersion.value)).endObject().take()});
  };
  const auto begin = [sendVersion](const Call& checked, const DatasourceContents& contents) {
    checkCanTake(checked, contents);
    auto& gateway = checked.gateway;
    gateway.request(gateway.metadata(), gateway.services().commitOf(beginningOf(contents)),
                    checked.unlessFailed(sendVersion));
  };
  call.offload([body = std::move(body)] { return checkedForImport(readContents(body)); }, begin);
}

void commitImport(const Call& call, FinishImport change) {
  const auto awaitBrokers = [](const Call& committed, const Record& record) {
    committed.gateway.request(committed.gateway.coordinator(), AwaitQueryable{record.position},
                              committed.unlessFailed(acknowledgeImport));
  };
  const auto id = fmt::format("import-{}", toMillis(change.version.value));
  auto commit = call.gateway.services().commitOf(std::move(change));
  // The command sends this again if the answer is lost, perhaps to another node.
  commit.transaction.id = {id};
  call.gateway.request(call.gateway.metadata(), std::move(commit), call.unlessFailed(awaitBrokers));
}

/// Historicals fetch, verify and load the files before the commit, so that no query finds one missing.
void loadImport(const Call& call, const FinishImport& change) {
  if (call.abandoned.stop_requested()) {
    fail(ErrorKind::Cancelled, "The client went away");
  }
  checkCanTake(call, change.contents);
  const auto next = call.unlessFailed([change](const Call& asked, bool isLoaded) {
    isLoaded && !asked.abandoned.stop_requested() ? commitImport(asked, change) : loadImport(asked, change);
  });
  call.gateway.request(call.gateway.coordinator(), StageSegments{{}, change.contents.segments},
                       [next](const Result<Done>& staged) {
                         const bool goesOn = staged.ok() || staged.error().kind() == ErrorKind::Timeout;
                         next(goesOn ? Result<bool>(staged.ok()) : Result<bool>(staged.error()));
                       });
}

void finishImport(const Call& call, std::string&& body) {
  const auto read = [version = importInPath(call), body = std::move(body)] {
    FinishImport change{version, checkedForImport(readContents(body))};
    nameForImport(change.contents, version);
    return change;
  };
  call.offload(read, loadImport);
}

void abandonImport(const Call& call, std::string&& /*body*/) {
  call.gateway.request(
      call.gateway.metadata(), call.gateway.services().commitOf(AbandonImport{importInPath(call)}),
      call.unlessFailed([](const Call& ended, const Record& /*record*/) { acknowledgeImport(ended, {}); }));
}

}  // namespace

std::vector<Route> importRoutes() {
  static const auto kFilePath = std::string(kImportedFilesPath) + "*/*";
  return {{"POST", "/henge/v1/imports", beginImport},
          {"POST", kFilePath, postImportedFile},
          {"POST", "/henge/v1/imports/*", finishImport},
          {"DELETE", "/henge/v1/imports/*", abandonImport}};
}

}  // namespace henge::http
