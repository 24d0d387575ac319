#include "storage/remote/web_hdfs_client.hpp"

#include <atomic>

#include "base/json_reader.hpp"
#include "storage/remote/url.hpp"

namespace henge {
namespace {

constexpr std::string_view kHdfsMissing = "FileNotFoundException";

TransferRequest hdfsChange(const char* method) {
  return {.url = "", .followsRedirects = false, .method = method, .body = ""};
}

JsonDocument readWebHdfsJson(Transfer& answer, const WebHdfsSettings& settings) {
  const auto body = answer.readAll();
  auto document = attempt([&] { return JsonDocument(body); });
  if (!document.ok()) {
    fail(errorKindOfStatus(answer.status() == 404 ? 400 : answer.status()),
         "The answer, with status {}, is not one of WebHDFS; give the name node's HTTP address in {}",
         answer.status(), settings.urlSetting);
  }
  return document.value();
}

/// Status 403 stands for every IOException: a standby, safe mode, or a data node that is away, as well as a
/// lack of rights. Like Hadoop's own client, this gives up at once only on the last.
ErrorKind errorKindOfHdfsAnswer(long status, std::string_view exception) {
  const bool isOfRights = exception.ends_with("AccessControlException") ||
                          exception == "AuthorizationException" || exception == "SecurityException";
  if (status == 403 && !exception.empty() && !isOfRights) {
    return ErrorKind::Unavailable;
  }
  return errorKindOfStatus(status == 404 && exception != kHdfsMissing ? 400 : status);
}

void failUnlessExpected(Transfer& answer, const std::vector<std::string_view>& expected,
                        const WebHdfsSettings& settings) {
  const auto status = answer.status();
  if (status == 401) {
    fail(ErrorKind::InvalidInput,
         "HDFS asks who is calling: set {} or HADOOP_USER_NAME. Kerberos is not supported",
         settings.userSetting);
  }
  const auto document = readWebHdfsJson(answer, settings);
  const auto remote = document.root()["RemoteException"];
  const auto exception = remote["exception"].textOr("");
  const auto message = remote["message"].textOr("");
  if (std::ranges::find(expected, exception) != expected.end()) {
    return;
  }
  fail(errorKindOfHdfsAnswer(status, exception), "HDFS answered with status {}, {}: {}", status,
       excerpt(exception), excerpt(message.substr(0, message.find('\n'))));
}

HdfsStatus readHdfsStatus(const JsonField& field) {
  const auto bytes = static_cast<std::uint64_t>(field["length"].integer(0));
  return {field["pathSuffix"].textOr(""), field["type"].text() == "DIRECTORY", bytes,
          fmt::format("{} {} {}", field["fileId"].textOr(""), field["modificationTime"].text(), bytes),
          fromMillis(field["modificationTime"].integer(0))};
}

}  // namespace

struct WebHdfsClient::Session {
  std::shared_ptr<Connections> connections = std::make_shared<Connections>();
  /// Picks the name node.
  std::atomic<std::size_t> turn = 0;
};

WebHdfsClient::WebHdfsClient(WebHdfsSettings settings, const WorkContext& work)
    : settings_(std::make_shared<const WebHdfsSettings>(std::move(settings))),
      session_(std::make_shared<Session>()),
      work_(work) {}

void WebHdfsClient::list(const std::string& path, const std::function<void(HdfsStatus)>& visit) const {
  std::string last;
  for (bool hasMore = true; hasMore;) {
    const auto operation = "LISTSTATUS_BATCH" + (last.empty() ? "" : "&startAfter=" + encodeUrlPart(last));
    const auto document =
        retriesFor(path).run([&] { return readWebHdfsJson(*send(path, operation), *settings_); });
    const auto listing = document.root()["DirectoryListing"];
    const auto entries = listing.required()["partialListing"]["FileStatuses"]["FileStatus"].items();
    for (const auto& entry : entries) {
      auto status = readHdfsStatus(entry);
      last = status.name;
      visit(std::move(status));
    }
    hasMore = !entries.empty() && listing["remainingEntries"].integer(0) > 0;
  }
}

std::unique_ptr<ByteStream> WebHdfsClient::read(const std::string& path, const std::string& version) const {
  const auto start = [client = *this, path](std::uint64_t offset) {
    auto transfer = client.send(path, fmt::format("OPEN&offset={}", offset));
    // Asked after opening, so that a file which was replaced just before shows.
    auto status = client.describe(path);
    if (!status) {
      fail(ErrorKind::NotFound, "It was deleted");
    }
    return Download{std::move(transfer), offset, status->bytes, std::move(status->version)};
  };
  return resumingStream(retriesFor(path), start, version);
}

std::optional<HdfsStatus> WebHdfsClient::describe(const std::string& path) const {
  const auto answer = send(path, "GETFILESTATUS", {}, {kHdfsMissing});
  return answer ? std::optional(readHdfsStatus(readWebHdfsJson(*answer, *settings_).root()["FileStatus"]))
                : std::nullopt;
}

void WebHdfsClient::write(const std::string& path, std::string_view bytes) const {
  const auto dataNode =
      send(path, "CREATE&createflag=create,sync_block", hdfsChange("PUT"))->header("Location");
  if (!dataNode.starts_with("http")) {
    fail(ErrorKind::InvalidInput, "The name node named no data node to write to");
  }
  const auto answer =
      transfer({.url = dataNode, .followsRedirects = false, .method = "PUT", .body = bytes}, {});
  if (answer->status() != 201) {
    fail(ErrorKind::Unavailable, "The data node answered with status {}", answer->status());
  }
}

bool WebHdfsClient::rename(const std::string& path, const std::string& newPath) const {
  // Without options, a file would be moved into a folder of the new name.
  const auto answer = send(path, "RENAME&renameoptions=NONE&destination=" + encodeUrlPart(newPath),
                           hdfsChange("PUT"), {kHdfsMissing, "FileAlreadyExistsException"});
  if (!answer) {
    return false;
  }
  // HttpFS ignores the options, and answers with a boolean.
  const auto body = answer->readAll();
  return answer->status() == 200 && (body.empty() || JsonDocument(body).root()["boolean"].flagOr(false));
}

void WebHdfsClient::createFolders(const std::string& path) const {
  send(path, "MKDIRS", hdfsChange("PUT"))->readAll();
}

void WebHdfsClient::remove(const std::string& path, bool withContents) const {
  std::ignore = send(path, fmt::format("DELETE&recursive={}", withContents), {.url = "", .method = "DELETE"},
                     {"PathIsNotEmptyDirectoryException"});
}

std::unique_ptr<Transfer> WebHdfsClient::send(const std::string& path, const std::string& operation,
                                              TransferRequest request, const Exceptions& expected) const {
  auto turn = session_->turn.load();
  const auto chosen = turn % (settings_->otherUrls.size() + 1);
  request.url =
      fmt::format("{}/webhdfs/v1{}?op={}{}", chosen == 0 ? settings_->url : settings_->otherUrls[chosen - 1],
                  encodeUrlPath(path), operation,
                  settings_->user.empty() ? "" : "&user.name=" + encodeUrlPart(settings_->user));
  try {
    return transfer(std::move(request), expected);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Unavailable) {
      // Threads that fail together move on by one.
      session_->turn.compare_exchange_strong(turn, turn + 1);
    }
    throw;
  }
}

std::unique_ptr<Transfer> WebHdfsClient::transfer(TransferRequest request, const Exceptions& expected) const {
  request.connections = session_->connections;
  auto answer = std::make_unique<Transfer>(request, settings_->patience.timeout, work_);
  if (const auto status = answer->status(); status == 200 || status == 201 || status == 307) {
    return answer;
  }
  failUnlessExpected(*answer, expected, *settings_);
  return nullptr;
}

Retries WebHdfsClient::retriesFor(const std::string& path, const char* action) const {
  return {settings_->shownRoot + path, settings_->patience, work_, action};
}

}  // namespace henge
