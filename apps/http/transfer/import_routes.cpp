// What `henge import` asks of a server.
//
//   BeginImport;  then each segment's file;  then StageSegments -> FinishImport -> AwaitQueryable
//
// The catalog hears of the folder first, so that it is collected whoever dies halfway. After a failure that
// may pass, it is the command that tries again, and so finds the leaders anew.
#include "actors/node/node.hpp"
#include "apps/http/retention/segment_calls.hpp"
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

/// An upload on its way to deep storage, which takes only whole files.
class SpooledFile {
 public:
  explicit SpooledFile(const Services& services) : files_(services.files), folder_(services.spillFolder) {}
  SpooledFile(const SpooledFile&) = delete;
  SpooledFile& operator=(const SpooledFile&) = delete;
  ~SpooledFile() {
    // What this leaves goes at the next start.
    std::ignore = attempt([this] { return path_.empty() ? void() : files_.remove(path_); });
  }

  void append(std::string_view bytes) {
    if (path_.empty()) {
      path_ = files_.writeTemporary(folder_, bytes);
    } else {
      files_.append(path_, bytes);
    }
  }

  void store(DeepStorage& storage, const std::string& key, std::size_t expectedChecksum) {
    const auto file = path_.empty() ? Blob() : files_.map(path_);
    if (checksum(file.bytes()) != expectedChecksum) {
      fail(ErrorKind::InvalidInput, "The file does not match its checksum");
    }
    // It is sent again if the answer was lost.
    if (!storage.create(key, file.bytes()) && storage.read(key).value_or(Blob()).bytes() != file.bytes()) {
      fail(ErrorKind::Conflict, "[{}] already exists in deep storage [{}]", key, storage.location());
    }
  }

 private:
  FileSystem& files_;
  Path folder_;
  Path path_;
};

/// Sees one file through. The next piece is read only when the last has been dealt with.
class FileReceiver final : public Actor {
 public:
  using Speaks = Protocol<>;

  explicit FileReceiver(const Call& call)
      : services_(call.gateway.services()),
        metadata_(call.gateway.metadata()),
        directory_(call.gateway.directory()),
        readBody_(call.readBody),
        respond_(call.respond),
        version_(importInPath(call)),
        key_(importedKeyOf(version_, numberInPath(call.innerId))),
        checksum_(numberInPath(requiredParameter(call, "checksum"))) {}

  void start() override { readPiece(); }

  [[nodiscard]] Status status() const override { return {{"key", key_}}; }

 private:
  Callback<Done> then(void (FileReceiver::*next)()) {
    return [this, next](const Result<Done>& step) {
      step.ok() ? (this->*next)() : answer(errorResponse(step.error()));
    };
  }

  void readPiece() {
    readBody_([address = self().address](std::optional<std::string> piece) {
      post(address, [piece = std::move(piece)](Actor& actor) mutable {
        static_cast<FileReceiver&>(actor).take(std::move(piece));
      });
    });
  }

  void take(std::optional<std::string> piece) {
    if (!piece) {
      answer(errorResponse({ErrorKind::Cancelled, "The upload broke off"}));
    } else if (piece->empty()) {
      // Only now, since a slow upload may outlast its import.
      request(metadata_, CheckImport{version_}, then(&FileReceiver::store));
    } else {
      offload(
          services_.runtime.io(), [file = file_, bytes = std::move(*piece)] { file->append(bytes); },
          then(&FileReceiver::readPiece));
    }
  }

  void store() {
    const auto work = [file = std::move(file_), &storage = services_.deepStorage, directory = directory_,
                       key = key_, expected = checksum_] {
      checkSharesStorage(storage, directory);
      file->store(storage, key, expected);
    };
    offload(services_.runtime.drivers(), work, then(&FileReceiver::acknowledge));
  }

  void acknowledge() { answer({"{}"}); }

  void answer(Response response) {
    respond_(std::move(response));
    stop();
  }

  const Services& services_;
  Ref<MetadataProtocol> metadata_;
  Directory directory_;
  BodyReader readBody_;
  Responder respond_;
  Version version_;
  std::string key_;
  std::size_t checksum_;
  std::shared_ptr<SpooledFile> file_ = std::make_shared<SpooledFile>(services_);
};

void receiveImportedFile(const Call& call, std::string&& /*body*/) {
  call.gateway.services().runtime.spawn<FileReceiver>(call);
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
          {"POST", kFilePath, receiveImportedFile},
          {"POST", "/henge/v1/imports/*", finishImport},
          {"DELETE", "/henge/v1/imports/*", abandonImport}};
}

}  // namespace henge::http
