#include "apps/henge/load/local_files.hpp"

#include <fstream>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "apps/client/terminal.hpp"
#include "apps/http/server.hpp"
#include "ingest/sample/schema_guess.hpp"
#include "ingest/source/kinds/kinds.hpp"
#include "ingest/source/unpack.hpp"
#include "ingest/source/upload.hpp"

namespace henge::loading {
namespace {

namespace fs = std::filesystem;

/// How soon a wait for a pipe notices that the load was cancelled.
constexpr int kPipeWaitMillis = 100;

[[noreturn]] void failWithErrno(std::string_view doing, const std::string& name) {
  fail(ErrorKind::InvalidInput, "Cannot {} [{}]: {}", doing, name, std::generic_category().message(errno));
}

/// As what editors, Hadoop and the operating systems leave beside data.
bool isClutter(const Path& path) {
  const auto name = path.filename().string();
  return name.starts_with('.') || name.starts_with('_') || name == "Thumbs.db" || name == "desktop.ini";
}

/// Empty while nothing comes, and null at the end.
std::optional<std::string> awaitPiece(int pipe, const std::string& name) {
  pollfd waiting{pipe, POLLIN, 0};
  if (poll(&waiting, 1, kPipeWaitMillis) <= 0) {
    return "";
  }
  std::string piece(64 * kKiB, '\0');
  const auto count = TEMP_FAILURE_RETRY(::read(pipe, piece.data(), piece.size()));
  if (count < 0) {
    failWithErrno("read", name);
  }
  piece.resize(count);
  return count == 0 ? std::nullopt : std::optional(std::move(piece));
}

void checkUploadBytes(std::uint64_t bytes) {
  if (bytes > http::kMaxUploadBytes) {
    fail(ErrorKind::ResourceLimit,
         "One load takes {} GiB at most; compress the files, or load some at a time",
         http::kMaxUploadBytes / kGiB);
  }
}

/// A few stored bytes may unpack to very many, so a check for each of those would come too seldom.
class CancellableStream final : public ByteStream {
 public:
  CancellableStream(ByteStream& source, const client::ServerClient& server)
      : source_(source), server_(server) {}

  std::size_t read(std::span<char> buffer) override {
    server_.throwIfCancelled();
    return source_.read(buffer);
  }

 private:
  ByteStream& source_;
  const client::ServerClient& server_;
};

}  // namespace

/// Ends where the file did when it was listed, so that what is uploaded is what was looked at.
class LocalFiles::Stream final : public ByteStream {
 public:
  Stream(LocalFiles& files, const InputFile& file)
      : files_(files), name_(file.name), stored_(file.open()), leftBytes_(file.bytes.value_or(0)) {}

  std::size_t read(std::span<char> buffer) override {
    files_.server_.throwIfCancelled();
    const auto wanted = std::min<std::uint64_t>(buffer.size(), leftBytes_);
    if (stored_->read(buffer.first(wanted)) < wanted) {
      fail(ErrorKind::InvalidInput, "[{}] became shorter while it was read", name_);
    }
    leftBytes_ -= wanted;
    files_.doneBytes_ += wanted;
    files_.notes_.showProgress(files_.stage_, files_.doneBytes_, files_.totalBytes_);
    return wanted;
  }

 private:
  LocalFiles& files_;
  std::string name_;
  std::unique_ptr<ByteStream> stored_;
  std::uint64_t leftBytes_;
};

LocalFiles::LocalFiles(const std::vector<std::string>& paths, const client::ServerClient& server,
                       Notes& notes)
    : server_(server), notes_(notes) {
  for (const auto& path : paths) {
    std::error_code unknown;
    if (isPipe(path)) {
      addPipe(path);
    } else if (fs::is_directory(path, unknown)) {
      addFolder(path);
    } else if (!fs::exists(path, unknown) && path.find("://") != std::string::npos) {
      fail(ErrorKind::InvalidInput,
           "A URL is not loaded as a file; pipe it in, as in: curl URL | henge load -");
    } else {
      addFile(path);
    }
  }
}

void LocalFiles::checkUploadLimits() const {
  if (files_.size() > UploadWriter::kMaxFiles) {
    fail(ErrorKind::ResourceLimit, "One load takes {} at most, not {}; pack them in a zip or tar archive",
         readableCount(UploadWriter::kMaxFiles, "file"), withThousands(files_.size()));
  }
  checkUploadBytes(totalBytes_);
}

const std::vector<InputFile>& LocalFiles::read(std::string stage) {
  stage_ = std::move(stage);
  doneBytes_ = 0;
  return files_;
}

void LocalFiles::forEachUnpacked(std::string stage, const Visitor& visit) {
  for (const auto& file : read(std::move(stage))) {
    const auto unpacked = unpack(file);
    CancellableStream member(*unpacked, server_);
    while (const auto name = unpacked->nextMember()) {
      if (!visit(member, *name)) {
        return;
      }
    }
  }
}

void LocalFiles::addFolder(const Path& folder) {
  std::set<Path> found;
  std::set<std::string> passedOver;
  try {
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
      server_.throwIfCancelled();
      if (isClutter(*entry) || entry->is_other() || (entry->is_directory() && entry->is_symlink())) {
        passedOver.insert(entry->path());
        entry.disable_recursion_pending();
      } else if (!entry->is_directory()) {
        found.insert(*entry);
      }
      checkFileCount(found.size() + passedOver.size());
    }
  } catch (const fs::filesystem_error& problem) {
    fail(ErrorKind::InvalidInput, "Cannot read all of the folder [{}]: {}", folder.string(),
         problem.code().message());
  }
  if (!passedOver.empty()) {
    notes_.say("Passed over, as hidden or no plain file: " +
               listOfNames({passedOver.begin(), passedOver.end()}));
  }
  if (found.empty()) {
    fail(ErrorKind::InvalidInput, "The folder [{}] has no file", folder.string());
  }
  std::ranges::for_each(found, [&](const Path& path) { addFile(path); });
}

void LocalFiles::addFile(const Path& path) {
  std::error_code unknown;
  if (const auto real = fs::canonical(path, unknown); unknown || listed_.insert(real).second) {
    add(path, path);
  } else {
    notes_.say(fmt::format("[{}] is given twice, and is loaded once", path.string()));
  }
}

void LocalFiles::addPipe(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  // Without O_NONBLOCK, opening a named pipe would wait for its writer, and could not be cancelled.
  const Descriptor pipe(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_NONBLOCK));
  if (pipe.number < 0) {
    failWithErrno("read", name);
  }
  if (client::isTerminal(pipe.number)) {
    fail(ErrorKind::InvalidInput, "[{}] is a terminal; name a file, or pipe one in", name);
  }
  const auto folder = fs::temp_directory_path();
  const auto copy =
      fmt::format("/proc/self/fd/{}",
                  copies_.emplace_back(open(folder.c_str(), O_TMPFILE | O_RDWR, S_IRUSR | S_IWUSR)).number);
  std::ofstream out;
  if (copies_.back().number >= 0) {
    out.open(copy, std::ios::binary);
  }
  std::uint64_t bytes = 0;
  for (std::optional<std::string> piece; out && out.is_open() && (piece = awaitPiece(pipe.number, name));) {
    server_.throwIfCancelled();
    bytes += piece->size();
    checkUploadBytes(bytes);
    notes_.showProgress("Receiving", bytes);
    out << *piece << std::flush;
  }
  if (!out || !out.is_open()) {
    failWithErrno("keep a copy of the pipe in", folder);
  }
  add(name, copy);
}

void LocalFiles::add(const std::string& name, const Path& path) {
  const auto file = localFile(path, localWork());
  totalBytes_ += file.bytes.value_or(0);
  files_.push_back(
      {excerpt(name, kKiB), file.bytes, [this, file] { return std::make_unique<Stream>(*this, file); }});
}

LocalFiles::Descriptor::~Descriptor() {
  close(number);
}

bool isPipe(const std::string& path) {
  std::error_code unknown;
  return path == "-" || fs::is_other(path, unknown);
}

WorkContext localWork() {
  static MemoryBudget memory(SIZE_MAX);
  static InlineExecutor executor;
  static const SystemClock kClock;
  return {memory, executor, kClock};
}

}  // namespace henge::loading
