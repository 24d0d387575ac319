#include "ingest/format/javascript/function.hpp"

#include <mutex>
#include <set>

namespace henge::javascript {
namespace {

constexpr std::size_t kMaxSourceBytes = kMiB;
constexpr std::size_t kMaxCheckedSources = 64;

std::string describeLastWords(FrameKind kind) {
  if (kind == FrameKind::OutOfTime) {
    return fmt::format("The function ran past its limit of {} seconds for a line", kTimeCap.count());
  }
  return fmt::format("The function {} its limit of {} MiB of memory",
                     kind == FrameKind::Crashed ? "crashed its engine, most likely by passing" : "passed",
                     kMemoryCapBytes / kMiB);
}

std::unique_ptr<Process> borrowWith(const Source& source, const WorkContext* work) {
  auto process = Process::borrow(source);
  if (process->has(source)) {
    return process;
  }
  const auto answer = process->define(source, work);
  if (answer.isLastWords()) {
    throw Error(ErrorKind::InvalidInput, describeLastWords(answer.head.kind));
  }
  if (answer.head.kind == FrameKind::Problem) {
    const std::string problem(answer.body);
    Process::giveBack(std::move(process));
    throw Error(ErrorKind::InvalidInput, problem);
  }
  return process;
}

}  // namespace

void checkFunction(const std::string& source) {
  // A supervisor's spec is read again for each request for its status.
  static std::mutex mutex;
  static std::set<std::string> checked;
  if (const std::scoped_lock lock(mutex); checked.contains(source)) {
    return;
  }
  if (source.size() > kMaxSourceBytes) {
    fail(ErrorKind::InvalidInput, "is longer than the limit of {} MiB", kMaxSourceBytes / kMiB);
  }
  Process::giveBack(borrowWith(std::make_shared<const std::string>(source), nullptr));
  const std::scoped_lock lock(mutex);
  if (checked.size() == kMaxCheckedSources) {
    checked.clear();
  }
  checked.insert(source);
}

Function::~Function() {
  if (process_) {
    Process::giveBack(std::move(process_));
  }
}

std::optional<Overrun> Function::call(std::span<const std::string_view> lines, const OnAnswer& onAnswer) {
  auto process = process_ ? std::move(process_) : borrowWith(source_, &work_);
  ByteWriter request;
  for (const auto line : lines) {
    request.sized(line);
  }
  process->send(FrameKind::Lines, request.bytes());
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto answer = process->receive(&work_);
    if (answer.isLastWords()) {
      return Overrun{std::min<std::size_t>(answer.head.size, lines.size() - 1),
                     describeLastWords(answer.head.kind)};
    }
    onAnswer(index, answer);
  }
  process_ = std::move(process);
  return std::nullopt;
}

}  // namespace henge::javascript
