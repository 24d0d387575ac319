// The JavaScript process. The kernel enforces its caps, so they also hold inside the engine's own routines.
#include <atomic>
#include <csignal>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/process_memory.hpp"
#include "ingest/format/javascript/engine/engine.hpp"

namespace henge::javascript {
namespace {

constexpr std::chrono::microseconds kTick{100'000};
constexpr std::size_t kAnswerBytes = 64 * kKiB;

// Signal handlers read these.
std::atomic<std::uint32_t> lineIndex = 0;
std::atomic<std::int64_t> ticksOnLine = 0;

template <FrameKind kCause>
[[noreturn]] void die() {
  const FrameHead head{kCause, lineIndex};
  send(kSocketNumber, &head, sizeof head, MSG_NOSIGNAL);
  _exit(1);
}

void limit(int resource, rlim_t most) {
  const rlimit limits{most, most};
  if (setrlimit(resource, &limits) != 0) {
    _exit(1);
  }
}

std::size_t dataBytesNow() {
  const auto bytes = memoryOf(getpid()).dataBytes;
  if (bytes == 0) {
    _exit(1);
  }
  return bytes;
}

void confine() {
  // The thread that started this process may have blocked some.
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  // It ends with its node, so a signal to all of a service's processes must not fail a load first.
  std::ignore = std::signal(SIGINT, SIG_IGN);
  std::ignore = std::signal(SIGTERM, SIG_IGN);
  for (const int fault : {SIGSEGV, SIGABRT, SIGILL, SIGBUS}) {
    std::ignore = std::signal(fault, [](int) { die<FrameKind::Crashed>(); });
  }
  std::ignore = std::signal(SIGPROF, [](int) {
    if (++ticksOnLine * kTick > kTimeCap) {
      die<FrameKind::OutOfTime>();
    }
  });
  const itimerval ticks{{0, kTick.count()}, {0, kTick.count()}};
  setitimer(ITIMER_PROF, &ticks, nullptr);
  limit(RLIMIT_DATA, dataBytesNow() + kMemoryCapBytes);
  limit(RLIMIT_CORE, 0);
  // The engine has no way to a file or a socket; now nothing in the process has.
  limit(RLIMIT_NOFILE, 0);
}

/// Ends the process if the node has gone.
void receiveAll(void* buffer, std::size_t size) {
  for (auto* next = static_cast<char*>(buffer); size > 0;) {
    const auto count = recv(kSocketNumber, next, size, 0);
    if (count <= 0) {
      _exit(0);
    }
    next += count;
    size -= static_cast<std::size_t>(count);
  }
}

void sendAll(ByteWriter& out) {
  ticksOnLine = 0;
  const auto answers = out.take();
  for (std::string_view rest = answers; !rest.empty();) {
    const auto count = send(kSocketNumber, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0) {
      _exit(0);
    }
    rest.remove_prefix(static_cast<std::size_t>(count));
  }
}

void answerRequest(Engine& engine) {
  FrameHead head;
  receiveAll(&head, sizeof head);
  lineIndex = 0;
  std::string body(head.size, '\0');
  receiveAll(body.data(), body.size());
  ByteWriter out;
  if (head.kind == FrameKind::Function) {
    engine.define(body, out);
  }
  for (ByteReader lines(body); head.kind == FrameKind::Lines && lines.remaining() > 0; ++lineIndex) {
    ticksOnLine = 0;
    engine.call(lines.sized(), out);
    if (out.size() > kAnswerBytes) {
      sendAll(out);
    }
  }
  sendAll(out);
}

}  // namespace

void serveFunctions() {
  prctl(PR_SET_NAME, kProcessName.data());
  std::set_new_handler(die<FrameKind::OutOfMemory>);
  Engine engine(die<FrameKind::OutOfMemory>);
  confine();
  while (true) {
    answerRequest(engine);
  }
}

}  // namespace henge::javascript
