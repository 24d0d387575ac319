// A child process that runs JavaScript: this same program, started under another name. Within the node no cap
// could hold, since one step of the engine can allocate a gigabyte. Not thread-safe.
#pragma once

#include <sys/types.h>

#include "base/work_context.hpp"
#include "ingest/format/javascript/protocol.hpp"

namespace henge::javascript {

struct Frame {
  FrameHead head;
  /// kInputPadding follows it. Lives until the next frame is received.
  std::string_view body{};

  [[nodiscard]] bool isLastWords() const { return head.kind >= FrameKind::OutOfTime; }
};

/// A function's text. What was compiled of it, with its globals, is kept for those who share this very
/// pointer, so two specs share nothing even if their texts are equal.
using Source = std::shared_ptr<const std::string>;

/// Everything throws Unavailable if the process cannot be started, or has been killed.
class Process {
 public:
  Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// An idle process that has the function, or else one that will not be missed. Thread-safe.
  static std::unique_ptr<Process> borrow(const Source& source);
  /// It must owe no answer. Thread-safe.
  static void giveBack(std::unique_ptr<Process> process);

  [[nodiscard]] bool has(const Source& source) const { return defined_.lock() == source; }
  /// Replaces its function and all globals. Gives the answer, as receive() does.
  Frame define(const Source& source, const WorkContext* work);

  void send(FrameKind kind, std::string_view body) const;
  /// Stops waiting when the work, if there is any, is stopped.
  Frame receive(const WorkContext* work);

 private:
  /// Gives the next `size` bytes.
  std::string_view take(std::size_t size, const WorkContext* work);
  [[nodiscard]] bool awaitInput(int millis) const;

  pid_t id_ = 0;
  int socket_ = -1;
  std::weak_ptr<const std::string> defined_;
  Buffer<char> received_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace henge::javascript
