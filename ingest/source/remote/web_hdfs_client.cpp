#include "ingest/source/remote/web_hdfs_client.hpp"

#include "base/json_reader.hpp"
#include "ingest/source/remote/url.hpp"

namespace henge {
namespace {

JsonDocument readWebHdfsJson(Transfer& answer) {
  const auto body = answer.readAll();
  auto document = attempt([&] { return JsonDocument(body); });
  if (!document.ok()) {
    fail(errorKindOfStatus(answer.status() == 404 ? 400 : answer.status()),
         "The answer, with status {}, is not one of WebHDFS; give the name node's HTTP address in nameNodes",
         answer.status());
  }
  return document.value();
}

[[noreturn]] void failWithWebHdfsAnswer(Transfer& answer) {
  const auto status = answer.status();
  if (status == 401) {
    fail(ErrorKind::InvalidInput,
         "HDFS asks who is reading: set user or HADOOP_USER_NAME. Kerberos is not supported");
  }
  const auto document = readWebHdfsJson(answer);
  const auto remote = document.root()["RemoteException"];
  const auto exception = remote["exception"].textOr("");
  const auto message = remote["message"].textOr("");
  const bool passes = exception == "RetriableException" || exception == "SafeModeException";
  fail(passes ? ErrorKind::Unavailable : errorKindOfStatus(status), "HDFS answered with status {}, {}: {}",
       status, excerpt(exception), excerpt(message.substr(0, message.find('\n'))));
}

HdfsStatus readHdfsStatus(const JsonField& field) {
  const auto bytes = static_cast<std::uint64_t>(field["length"].integer(0));
  return {field["pathSuffix"].textOr(""), field["type"].text() == "DIRECTORY", bytes,
          fmt::format("{} {} {}", field["fileId"].textOr(""), field["modificationTime"].text(), bytes)};
}

}  // namespace

void WebHdfsClient::list(const std::string& path, const std::function<void(HdfsStatus)>& visit) const {
  std::string last;
  for (bool hasMore = true; hasMore;) {
    const auto operation = "LISTSTATUS_BATCH" + (last.empty() ? "" : "&startAfter=" + encodeUrlPart(last));
    const auto document = retriesFor(path).run([&] { return readWebHdfsJson(*send(path, operation)); });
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
    auto status = readHdfsStatus(readWebHdfsJson(*client.send(path, "GETFILESTATUS")).root()["FileStatus"]);
    return Download{std::move(transfer), offset, status.bytes, std::move(status.version)};
  };
  return resumingStream(retriesFor(path), start, version);
}

std::unique_ptr<Transfer> WebHdfsClient::send(const std::string& path, const std::string& operation) const {
  const auto url = fmt::format("{}/webhdfs/v1{}?op={}{}", settings_->url, encodeUrlPath(path), operation,
                               settings_->user.empty() ? "" : "&user.name=" + encodeUrlPart(settings_->user));
  auto answer = std::make_unique<Transfer>(TransferRequest{url}, settings_->patience.timeout, work_);
  if (answer->status() != 200) {
    failWithWebHdfsAnswer(*answer);
  }
  return answer;
}

Retries WebHdfsClient::retriesFor(const std::string& path) const {
  return {settings_->shownRoot + path, settings_->patience, work_};
}

}  // namespace henge
