#include "ingest/stream/push_log.hpp"

#include "base/codec.hpp"
#include "base/crash_point.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"

namespace henge {
namespace {

constexpr std::string_view kFrameTag = "\xFFHL";
constexpr char kLogFormat = 1;
constexpr std::size_t kLogFileBytes = 16 * kMiB;

struct FrameHeader {
  std::array<char, 4> tag;
  std::uint32_t bytes;
  std::uint32_t checksum;
  /// A length that can be trusted leads past a torn frame, whose events might look like frames themselves.
  std::uint32_t ownChecksum = 0;
};

std::uint32_t checksumOfHeader(const FrameHeader& header) {
  return checksum({reinterpret_cast<const char*>(&header), offsetof(FrameHeader, ownChecksum)});
}

LogRange rangeOf(const std::vector<MessageBatch>& pushes) {
  return {pushes.front().from, pushes.back().to};
}

template <class... Values>
std::string frameOf(const Values&... values) {
  ByteWriter out;
  out.fixed(FrameHeader{});
  (codec::write(out, values), ...);
  // The header is filled in afterwards, which spares a copy of the body.
  auto frame = out.take();
  const auto body = std::string_view(frame).substr(sizeof(FrameHeader));
  FrameHeader header{{kFrameTag[0], kFrameTag[1], kFrameTag[2], kLogFormat},
                     static_cast<std::uint32_t>(body.size()),
                     checksum(body)};
  header.ownChecksum = checksumOfHeader(header);
  std::memcpy(frame.data(), &header, sizeof header);
  return frame;
}

/// Each takes up one offset.
bool areConsecutive(const std::vector<MessageBatch>& pushes) {
  return std::ranges::all_of(pushes, [next = pushes.front().from](const MessageBatch& push) mutable {
    return push.from == std::exchange(next, push.to) && Offset{} <= push.from && push.from < push.to &&
           push.to.value - push.from.value == 1;
  });
}

/// Passes over frames that are torn or damaged, and calls `lose` for the seal of such a one.
void readFrames(FileSystem& files, const Path& path,
                const std::function<void(std::vector<MessageBatch>)>& take,
                const std::function<void(LogRange)>& lose) {
  const auto file = files.map(path);
  const auto bytes = file.bytes();
  std::optional<LogRange> unsealed;
  for (auto at = bytes.find(kFrameTag);
       at != std::string_view::npos && at + sizeof(FrameHeader) < bytes.size();
       at = bytes.find(kFrameTag, at)) {
    const auto header = loadUnaligned<FrameHeader>(&bytes[at]);
    if (header.ownChecksum != checksumOfHeader(header)) {
      ++at;
      continue;
    }
    if (header.tag.back() != kLogFormat) {
      fail(ErrorKind::Corrupt, "The push log [{}] has format version {}, and this release reads version {}",
           path.string(), int{header.tag.back()}, int{kLogFormat});
    }
    const auto body = bytes.substr(at + sizeof header, header.bytes);
    if (body.size() == header.bytes && checksum(body) == header.checksum) {
      ByteReader in(body);
      if (auto pushes = codec::read<std::vector<MessageBatch>>(in); !pushes.empty()) {
        if (!areConsecutive(pushes)) {
          fail(ErrorKind::Corrupt, "The push log [{}] is damaged", path.string());
        }
        unsealed = rangeOf(pushes);
        take(std::move(pushes));
      } else if (const auto sealed = codec::read<LogRange>(in);
                 std::exchange(unsealed, std::nullopt) != sealed) {
        lose(sealed);
      }
    }
    at += sizeof header + body.size();
  }
}

std::string logFileName(std::uint64_t number) {
  return fmt::format("{:012}.log", number);
}

/// In order. Another file, such as a copy that someone made of one, would overrule later pushes.
std::vector<std::uint64_t> logFileNumbers(FileSystem& files, const Path& folder) {
  std::vector<std::uint64_t> numbers;
  for (const auto& name : files.list(folder)) {
    if (const auto number = parseLong(Path(name).stem().string()); number && name == logFileName(*number)) {
      numbers.push_back(*number);
    }
  }
  return numbers;
}

}  // namespace

std::unique_lock<std::mutex> PushLog::takeTurn() {
  std::unique_lock lock(turns_->mutex);
  if (turn_ != turns_->latest) {
    fail(ErrorKind::Conflict, "Another peon has taken over the push log [{}]", folder_.string());
  }
  return lock;
}

/// Of a frame in the last file.
void PushLog::note(LogRange frame) {
  const auto previous = std::ranges::find_if(written_.rbegin(), written_.rend(),
                                             [](const File& file) { return file.held.from < file.held.to; });
  const bool leavesGap = previous != written_.rend() && previous->held.to < frame.from;
  for (auto& file : written_) {
    file.held.to = leavesGap ? file.held.from : std::min(file.held.to, frame.from);
  }
  auto& held = written_.back().held;
  held = {held.from < held.to ? held.from : frame.from, frame.to};
}

/// Of a frame in the last file. Nothing before its end can be had without a gap.
void PushLog::noteLost(LogRange frame) {
  for (auto& file : written_) {
    file.held = {};
  }
  written_.back().lostUpTo = frame.to;
}

LogRange PushLog::recover() {
  const auto lock = takeTurn();
  createFolders(files_, folder_);
  written_.clear();
  roomBytes_ = 0;
  for (const auto number : logFileNumbers(files_, folder_)) {
    nextFile_ = number + 1;
    const auto& path = written_.emplace_back(File{folder_ / logFileName(number)}).path;
    files_.sync(path);
    readFrames(
        files_, path, [&](const std::vector<MessageBatch>& pushes) { note(rangeOf(pushes)); },
        std::bind_front(&PushLog::noteLost, this));
  }
  files_.sync(folder_);
  std::optional<LogRange> range;
  Offset lost;
  for (const auto& [path, held, lostUpTo] : written_) {
    lost = lostUpTo.value_or(lost);
    if (held.from < held.to) {
      range = {range.value_or(held).from, held.to};
    }
  }
  return range.value_or(LogRange{lost, lost});
}

Path PushLog::lastDamaged() {
  const auto lock = takeTurn();
  const auto file = std::ranges::find_if(written_.rbegin(), written_.rend(),
                                         [](const File& known) { return known.lostUpTo.has_value(); });
  return file == written_.rend() ? folder_ : file->path;
}

void PushLog::clear() {
  const auto lock = takeTurn();
  createFolders(files_, folder_);
  written_.clear();
  for (const auto number : logFileNumbers(files_, folder_)) {
    written_.push_back({folder_ / logFileName(number)});
  }
  removeFirst(written_.size());
  // An earlier process may have died between removing the last file and syncing that.
  files_.sync(folder_);
}

void PushLog::append(const std::vector<MessageBatch>& pushes) {
  const auto frame = frameOf(pushes);
  const auto lock = takeTurn();
  // It stays zero if anything below fails.
  const auto room = std::exchange(roomBytes_, 0);
  if (room == 0) {
    written_.push_back({folder_ / logFileName(nextFile_++)});
  }
  const auto path = written_.back().path;
  const auto logged = attempt([&] {
    if (const auto appended = attempt([&] { files_.append(path, frame); }); !appended.ok()) {
      fail(ErrorKind::ResourceLimit, "{}", appended.error().what());
    }
    crashPoint("before-log-sync");
    files_.sync(path);
    if (room == 0) {
      files_.sync(folder_);
    }
  });
  if (!logged.ok()) {
    // A full disk would else gain a file with each try. One that a power loss brings back does no harm.
    if (room == 0 && attempt([&] { files_.exists(path) ? files_.remove(path) : void(); }).ok()) {
      written_.pop_back();
    }
    throw Error(logged.error());
  }
  crashPoint("after-log-sync");
  note(rangeOf(pushes));
  // The pushes are durable without it, so it is not synced, and a failure only ends the file.
  const auto seal = frameOf(std::vector<MessageBatch>(), rangeOf(pushes));
  if (attempt([&] { files_.append(path, seal); }).ok()) {
    const auto before = room == 0 ? kLogFileBytes : room;
    roomBytes_ = before - std::min(before, frame.size() + seal.size());
  }
}

std::vector<MessageBatch> PushLog::read(Offset from) {
  const auto lock = takeTurn();
  const auto file = std::ranges::find_if(
      written_, [&](const File& known) { return known.held.from <= from && from < known.held.to; });
  std::vector<MessageBatch> found;
  if (file == written_.end()) {
    return found;
  }
  const auto take = [&](std::vector<MessageBatch> pushes) {
    while (!found.empty() && found.back().from >= pushes.front().from) {
      found.pop_back();
    }
    std::ranges::move(pushes, std::back_inserter(found));
  };
  readFrames(files_, file->path, take, [&](LogRange /*lost*/) { found.clear(); });
  std::erase_if(found,
                [&](const MessageBatch& push) { return push.from < from || push.from >= file->held.to; });
  if (std::ssize(found) != file->held.to.value - from.value) {
    fail(ErrorKind::Corrupt, "The push log [{}] is damaged", file->path.string());
  }
  return found;
}

void PushLog::trim(Offset published) {
  const auto lock = takeTurn();
  // Without a damaged file, the log would pass for one that lacks nothing.
  const auto needed = std::ranges::find_if(written_, [&](const File& file) {
    return file.held.to > std::max(published, file.held.from) || file.lostUpTo > published;
  });
  removeFirst(static_cast<std::size_t>(needed - written_.begin()));
}

/// In order, since a later file may be what overrules an earlier one.
void PushLog::removeFirst(std::size_t count) {
  // What is appended next can then be trimmed apart from what is here.
  roomBytes_ = 0;
  for (; count > 0; --count) {
    files_.remove(written_.front().path);
    crashPoint("during-log-trim");
    files_.sync(folder_);
    written_.erase(written_.begin());
  }
}

PushLogs::PushLogs(FileSystem& files, Path folder, Random& random)
    : files_(files), folder_(std::move(folder)) {
  createFolders(files_, folder_);
  const auto idFile = folder_ / "disk-id";
  if (!files_.exists(idFile)) {
    createDurably(files_, idFile, fmt::format("{:016x}", random.next()));
  }
  disk_ = {std::string(files_.map(idFile).bytes())};
}

std::shared_ptr<PushLog> PushLogs::open(const StreamKey& stream) {
  auto& turns = turns_[stream];
  turns = turns ? turns : std::make_shared<PushLog::Turns>();
  // Names may be longer than a file's, and hold any letter.
  const auto name = digestOf(fmt::format("{}/{}", stream.datasource, stream.supervisor.value)).value;
  return std::make_shared<PushLog>(files_, folder_ / fmt::format("{}-{}", name, stream.group), turns);
}

}  // namespace henge
