#include "apps/henge/load/notes.hpp"

#include <ostream>

#include <fmt/core.h>
#include <unistd.h>

#include "apps/client/terminal.hpp"
#include "base/bytes.hpp"

namespace henge::loading {
namespace {

constexpr Millis kRedrawPause = 100ms;
constexpr std::size_t kBarColumns = 30;
constexpr std::string_view kEraseLine = "\r\x1b[K";

std::string inMebibytes(std::uint64_t bytes) {
  return fmt::format("{:.1f}", static_cast<double>(bytes) / kMiB);
}

std::string progressLine(std::string_view stage, std::uint64_t done, std::uint64_t total) {
  if (total == 0) {
    return done == 0 ? std::string(stage) : fmt::format("{} {} MiB", stage, inMebibytes(done));
  }
  done = std::min(done, total);
  return fmt::format("{:<9} {:3}% [{:<{}}] {} of {} MiB", stage, 100 * done / total,
                     std::string(kBarColumns * done / total, '#'), kBarColumns, inMebibytes(done),
                     inMebibytes(total));
}

}  // namespace

void Notes::say(std::string_view line) {
  eraseBar();
  out_ << client::printable(line) << '\n' << std::flush;
}

void Notes::showProgress(std::string_view stage, std::uint64_t doneBytes, std::uint64_t totalBytes) {
  const auto now = SystemClock().steady();
  if (!showsProgress_ || (stage == stage_ && now < drawn_ + kRedrawPause)) {
    return;
  }
  stage_ = stage;
  drawn_ = now;
  // A line that wrapped could not be erased.
  const auto columns = client::terminalColumns(STDERR_FILENO);
  const auto room = columns == 0 ? std::string::npos : columns - 1;
  out_ << kEraseLine << progressLine(stage, doneBytes, totalBytes).substr(0, room) << std::flush;
}

void Notes::eraseBar() {
  if (!std::exchange(stage_, {}).empty()) {
    out_ << kEraseLine << std::flush;
  }
}

std::string withThousands(std::uint64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", withThousands(count / 1000), count % 1000);
}

std::string readableCount(std::uint64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", withThousands(count), thing, count == 1 ? "" : "s");
}

}  // namespace henge::loading
