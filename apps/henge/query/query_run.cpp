#include "apps/henge/query/query_run.hpp"

#include <iostream>

#include <poll.h>
#include <unistd.h>

#include "apps/client/exit_code.hpp"
#include "apps/client/server_client.hpp"
#include "apps/client/terminal.hpp"
#include "apps/henge/query/sql_task.hpp"

namespace henge {
namespace {

[[noreturn]] void failAsCancelled() {
  fail(ErrorKind::Cancelled, "Cancelled, so rows are missing");
}

std::string nextPieceOf(client::ServerAnswer& answer) {
  try {
    return answer.nextPiece();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled) {
      failAsCancelled();
    }
    fail(error.kind(), "{}. Rows are missing; the server's log may say why", error.what());
  }
}

}  // namespace

void QueryRun::query(const char* path, const TakeItem& takeItem) {
  const auto call = callTo(path);
  print(*client::ServerClient(transport_, interruption_.token()).open(call), takeItem);
}

void QueryRun::submit(const TakeItem& takeItem) {
  const auto call = callTo("/druid/v2/sql/task");
  // Not to be cancelled, since only the answer tells which task to shut down.
  const auto answer = client::ServerClient(transport_).open(call);
  if (answer->status() == 202) {
    const auto task = client::ExactJson::parse(answer->rest())["taskId"].text;
    awaitSqlTask(task, transport_, interruption_.token(), *printer_);
  } else {
    print(*answer, takeItem);
  }
}

int QueryRun::exitCodeOf(const std::function<void()>& work) {
  try {
    work();
    flush();
    return 0;
  } catch (const Error& error) {
    if (hasLostReader_) {
      return client::exitCodeOfSignal(SIGPIPE);
    }
    if (error.kind() != ErrorKind::Cancelled) {
      throw;
    }
    std::cerr << "henge: " + client::printable(error.what()) + "\n";
    return client::exitCodeOfSignal(interruption_.signal());
  }
}

client::ServerCall QueryRun::callTo(const char* path) const {
  return {"POST", path, body_, silenceLimit_, "application/json"};
}

void QueryRun::print(client::ServerAnswer& answer, const TakeItem& takeItem) {
  if (const auto reason = answer.header("X-Henge-Stale"); !reason.empty()) {
    std::cerr << "henge: warning: " + client::printable(reason) + ", so the answer may be out of date\n";
  }
  client::JsonItemReader reader(takeItem);
  for (auto piece = nextPieceOf(answer); !piece.empty(); piece = nextPieceOf(answer)) {
    reader.read(piece);
    flush();
  }
  reader.read("");
}

/// Waits in short turns, so that a reader that has stalled cannot hold off a signal.
void QueryRun::flush() {
  const auto text = printer_->take();
  for (std::string_view rest = text; !rest.empty();) {
    pollfd output{STDOUT_FILENO, POLLOUT, 0};
    if (poll(&output, 1, 100) <= 0) {
      if (interruption_.signal() != 0) {
        failAsCancelled();
      }
    } else if (const auto count =
                   write(STDOUT_FILENO, rest.data(), std::min<std::size_t>(rest.size(), PIPE_BUF));
               count >= 0) {
      rest.remove_prefix(count);
    } else if (const int cause = errno; cause != EINTR && cause != EAGAIN) {
      hasLostReader_ = cause == EPIPE;
      fail(ErrorKind::Internal, "Cannot write to standard output: {}",
           std::generic_category().message(cause));
    }
  }
}

}  // namespace henge
