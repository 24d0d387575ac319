#include "ingest/format/javascript/process.hpp"

#include <algorithm>
#include <csignal>
#include <mutex>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process_memory.hpp"
#include "ingest/format/event_sink.hpp"

namespace henge::javascript {
namespace {

constexpr std::size_t kReadBytes = 128 * kKiB;
constexpr std::size_t kMaxIdleProcesses = 16;
/// Idle processes are outside the node's memory limit, so one that has grown is not kept.
constexpr std::size_t kMaxIdleBytes = 64 * kMiB;
constexpr int kPollMillis = 50;

/// Runs before main(), so that every program that can read the format can also serve it.
[[gnu::constructor]] void serveIfStartedToDoSo(int count, char** arguments) {
  if (count == 1 && arguments[0] == kProcessName) {
    serveFunctions();
  }
}

struct IdleProcesses {
  std::mutex mutex;
  /// The one that has been idle longest comes first.
  std::vector<std::unique_ptr<Process>> processes;
};

IdleProcesses& idleProcesses() {
  static IdleProcesses idle;
  return idle;
}

/// Gives an errno. The child has none of the node's files or environment.
int spawnWith(int socket, pid_t& id) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, kSocketNumber);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, kSocketNumber + 1);
  const std::array<const char*, 2> arguments{kProcessName.data(), nullptr};
  // The cap counts what is mapped, so the allocator must not keep what has been freed.
  const std::array<const char*, 4> environment{
      "TZ=UTC", "MALLOC_ARENA_MAX=1",
      "MALLOC_CONF=retain:false,narenas:1,background_thread:false,dirty_decay_ms:0", nullptr};
  const int problem =
      posix_spawn(&id, "/proc/self/exe", &actions, nullptr, const_cast<char**>(arguments.data()),
                  const_cast<char**>(environment.data()));
  posix_spawn_file_actions_destroy(&actions);
  return problem;
}

[[noreturn]] void failToStart(int problem) {
  fail(ErrorKind::Unavailable, "Cannot start a process for JavaScript: {}",
       std::generic_category().message(problem));
}

[[noreturn]] void failAsKilled() {
  fail(ErrorKind::Unavailable, "The process that ran the JavaScript function has ended");
}

}  // namespace

Process::Process() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    failToStart(errno);
  }
  socket_ = ends[0];
  const int problem = spawnWith(ends[1], id_);
  close(ends[1]);
  if (problem != 0) {
    close(socket_);
    failToStart(problem);
  }
}

Process::~Process() {
  close(socket_);
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::unique_ptr<Process> Process::borrow(const Source& source) {
  auto& [mutex, processes] = idleProcesses();
  for (const std::scoped_lock lock(mutex); !processes.empty();) {
    auto chosen = std::ranges::find_if(processes, [&](const auto& idle) { return idle->has(source); });
    if (chosen == processes.end()) {
      chosen = std::ranges::find_if(processes, [](const auto& idle) { return idle->defined_.expired(); });
    }
    // Streams that took turns with one process would compile their functions for every batch.
    if (chosen == processes.end() && processes.size() < kMaxIdleProcesses) {
      break;
    }
    chosen = chosen == processes.end() ? processes.begin() : chosen;
    auto process = std::move(*chosen);
    processes.erase(chosen);
    // An idle one has nothing to say, unless it has been killed.
    if (!process->awaitInput(0)) {
      return process;
    }
  }
  return std::make_unique<Process>();
}

void Process::giveBack(std::unique_ptr<Process> process) {
  if (memoryOf(process->id_).privateBytes > kMaxIdleBytes) {
    return;
  }
  process->received_ = Buffer<char>();
  process->begin_ = process->end_ = 0;
  auto& [mutex, processes] = idleProcesses();
  const std::scoped_lock lock(mutex);
  if (processes.size() < kMaxIdleProcesses) {
    processes.push_back(std::move(process));
  }
}

Frame Process::define(const Source& source, const WorkContext* work) {
  send(FrameKind::Function, *source);
  const auto answer = receive(work);
  defined_ = answer.head.kind == FrameKind::Result ? source : nullptr;
  return answer;
}

void Process::send(FrameKind kind, std::string_view body) const {
  ByteWriter frame;
  writeFrame(frame, kind, body);
  for (auto rest = frame.bytes(); !rest.empty();) {
    const auto count = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) {
      // receive() will find out why.
      return;
    }
    rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  }
}

Frame Process::receive(const WorkContext* work) {
  Frame frame{loadUnaligned<FrameHead>(take(sizeof(FrameHead), work).data())};
  if (!frame.isLastWords()) {
    frame.body = take(frame.head.size, work);
  }
  return frame;
}

bool Process::awaitInput(int millis) const {
  pollfd wanted{socket_, POLLIN, 0};
  return poll(&wanted, 1, millis) > 0;
}

std::string_view Process::take(std::size_t size, const WorkContext* work) {
  if (end_ - begin_ < size) {
    received_.erase(received_.begin(), received_.begin() + static_cast<std::ptrdiff_t>(begin_));
    end_ -= std::exchange(begin_, 0);
    received_.resize(size + kReadBytes + kInputPadding);
  }
  while (end_ - begin_ < size) {
    if (work != nullptr) {
      work->throwIfStopped();
    }
    if (awaitInput(kPollMillis)) {
      const auto count = recv(socket_, &received_[end_], received_.size() - kInputPadding - end_, 0);
      if (count <= 0) {
        failAsKilled();
      }
      end_ += static_cast<std::size_t>(count);
    }
  }
  return {&received_[std::exchange(begin_, begin_ + size)], size};
}

}  // namespace henge::javascript
