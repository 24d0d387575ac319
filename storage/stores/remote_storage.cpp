#include "storage/stores/remote_storage.hpp"

#include <algorithm>

#include "base/long_wait.hpp"

namespace henge {
namespace {

constexpr std::size_t kFirstPieceBytes = 16 * kKiB;
/// A larger file is kept on disk, so that a download needs no more memory than reading from a folder does.
constexpr std::size_t kMaxHeapFileBytes = kMiB;

template <class Call>
auto callRemotely(Call call) {
  const LongWait waiting;
  try {
    return call();
  } catch (const Error& error) {
    throw Error(ErrorKind::Unavailable, error.what());
  }
}

/// Shorter than kMaxHeapFileBytes only at the end of the stream.
std::string readFirstPiece(ByteStream& stream) {
  std::string bytes;
  for (auto room = kFirstPieceBytes; room <= kMaxHeapFileBytes; room *= 2) {
    const auto filled = bytes.size();
    bytes.resize(room);
    bytes.resize(filled + stream.read(std::span(bytes).subspan(filled)));
    if (bytes.size() < room) {
      break;
    }
  }
  return bytes;
}

}  // namespace

const WorkContext& RemoteStorage::work() {
  static MemoryBudget memory(0);
  static InlineExecutor executor;
  static const SystemClock kClock{};
  static const WorkContext kWork{memory, executor, kClock};
  return kWork;
}

bool RemoteStorage::create(const std::string& key, std::string_view bytes) {
  return callRemotely([&] { return createFile(key, bytes); });
}

std::optional<Blob> RemoteStorage::read(const std::string& key) {
  return callRemotely([&]() -> std::optional<Blob> {
    auto file = attempt([&] { return download(*openFile(key)); });
    if (!file.ok() && file.error().kind() == ErrorKind::NotFound) {
      return std::nullopt;
    }
    return std::move(file.value());
  });
}

Blob RemoteStorage::download(ByteStream& stream) const {
  auto piece = readFirstPiece(stream);
  if (piece.size() < kMaxHeapFileBytes) {
    return Blob(std::move(piece));
  }
  auto& files = setting_.files;
  if (!files.exists(setting_.spillFolder)) {
    createFolders(files, setting_.spillFolder);
  }
  const auto temporary = files.writeTemporary(setting_.spillFolder, piece);
  auto mapped = attempt([&] {
    while (const auto count = stream.read(piece)) {
      files.append(temporary, std::string_view(piece).substr(0, count));
    }
    return files.map(temporary);
  });
  files.remove(temporary);
  return std::move(mapped.value());
}

std::vector<std::string> RemoteStorage::list(const std::string& folder) {
  auto keys = callRemotely([&] { return namesIn(folder); });
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  for (auto& key : keys) {
    key.insert(0, folder.empty() ? "" : folder + "/");
  }
  return keys;
}

void RemoteStorage::remove(const std::string& key) {
  callRemotely([&] { removeFile(key); });
}

void RemoteStorage::clear(const std::string& folder, const std::set<std::string>& kept) {
  callRemotely([&] { clearFolder(folder, kept); });
}

}  // namespace henge
