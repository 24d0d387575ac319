// What `henge export` asks of a server. The command does the copying.
//
//   begin: FlushStreams -> HoldFiles -> ReadDatasource;  then each segment's file;  then ReleaseFiles
#include "actors/node/node.hpp"
#include "apps/http/gateway.hpp"
#include "base/text.hpp"
#include "ingest/transfer/contents.hpp"

namespace henge::http {
namespace {

constexpr std::string_view kBinaryType = "application/octet-stream";
constexpr Millis kFlushPatience = 2min;
/// An import has to send them back, with ids that may be longer.
constexpr std::size_t kMaxContentsBytes = kMaxBodyBytes / 8 * 7;

void sendContents(const Call& call, DatasourceContents contents) {
  auto write = [contents = std::move(contents)]() mutable {
    auto bytes = writeContents(withoutSecrets(std::move(contents)));
    if (bytes.size() > kMaxContentsBytes) {
      fail(ErrorKind::ResourceLimit,
           "The datasource's list of segments is larger than the {} MiB that an import takes; compact it",
           kMaxContentsBytes / kMiB);
    }
    return Response{.body = std::move(bytes), .contentType = kBinaryType};
  };
  call.offload(std::move(write),
               [](const Call& written, Response response) { written.respond(std::move(response)); });
}

template <class Next>
void commitHold(const Call& call, Change change, Next next) {
  call.gateway.request(call.gateway.metadata(), call.gateway.services().commitOf(std::move(change)),
                       call.unlessFailed(std::move(next)));
}

void acknowledgeHold(const Call& call, const Record& /*record*/) {
  call.respond({"{}"});
}

void holdAndRead(const Call& call, Done /*flushed*/) {
  commitHold(call, HoldFiles{call.innerId, call.id}, [](const Call& held, const Record& /*record*/) {
    held.gateway.request(held.gateway.metadata(), ReadDatasource{held.id}, held.unlessFailed(sendContents));
  });
}

void beginExport(const Call& call, std::string&& /*body*/) {
  const auto flushed = [next = call.unlessFailed(holdAndRead), datasource = call.id](Result<Done> done) {
    if (!done.ok()) {
      done = Error(done.error().kind(),
                   fmt::format("The streams of [{}] did not publish what they hold, so see their status: {}",
                               excerpt(datasource), done.error().what()));
    }
    next(std::move(done));
  };
  call.gateway.insist(call.gateway.coordinator(), FlushStreams{call.id}, flushed, kFlushPatience);
}

void prolongExport(const Call& call, std::string&& /*body*/) {
  commitHold(call, HoldFiles{call.innerId, call.id}, acknowledgeHold);
}

void endExport(const Call& call, std::string&& /*body*/) {
  commitHold(call, ReleaseFiles{call.innerId}, acknowledgeHold);
}

/// Reading a mapped file may block, so each part is made on the executor.
void sendInParts(const Blob& file, const Responder& respond, Executor& executor) {
  executor.submit([file, respond, &executor] {
    const auto size = std::min(file.size(), kMiB);
    Response part{.body = std::string(file.bytes().substr(0, size)), .contentType = kBinaryType};
    if (size < file.size()) {
      part.whenSent = [rest = file.slice(size, file.size() - size), respond, &executor](bool taken) {
        if (taken) {
          sendInParts(rest, respond, executor);
        }
      };
    }
    respond(std::move(part));
  });
}

/// Nothing else in deep storage can be reached this way; the catalog's files hold secrets.
std::string segmentKeyIn(const Call& call) {
  const auto isPlain = [](const std::string& name) {
    return !name.starts_with('.') && std::ranges::all_of(name, [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
    });
  };
  if (!isPlain(call.id) || !isPlain(call.innerId) || !call.innerId.ends_with(".henge")) {
    fail(ErrorKind::InvalidInput, "[{}/{}] does not name a segment's file", excerpt(call.id),
         excerpt(call.innerId));
  }
  return fmt::format("segments/{}/{}", call.id, call.innerId);
}

void sendSegmentFile(const Call& call, std::string&& /*body*/) {
  const auto& services = call.gateway.services();
  const auto read = [&storage = services.deepStorage, directory = call.gateway.directory(),
                     key = segmentKeyIn(call)] {
    auto file = storage.read(key);
    if (!file) {
      checkSharesStorage(storage, directory);
      fail(ErrorKind::NotFound, "[{}] is missing from deep storage [{}]", key, storage.location());
    }
    return std::move(*file);
  };
  auto& drivers = services.runtime.drivers();
  call.gateway.offload(drivers, read, call.unlessFailed([&drivers](const Call& found, const Blob& file) {
    sendInParts(file, found.respond, drivers);
  }));
}

}  // namespace

std::vector<Route> exportRoutes() {
  return {{"POST", "/henge/v1/datasources/*/exports/*", beginExport},
          {"PUT", "/henge/v1/datasources/*/exports/*", prolongExport},
          {"DELETE", "/henge/v1/datasources/*/exports/*", endExport},
          {"GET", "/henge/v1/files/segments/*/*", sendSegmentFile}};
}

}  // namespace henge::http
