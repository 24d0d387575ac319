// A user's JavaScript function, with a global object that only users of the same Source see. Not thread-safe.
#pragma once

#include <functional>
#include <optional>

#include "ingest/format/javascript/process.hpp"

namespace henge::javascript {

/// Throws InvalidInput unless the source is one function. Thread-safe, and quick if it has passed before.
void checkFunction(const std::string& source);

/// The function passed a cap.
struct Overrun {
  std::size_t lineIndex = 0;
  std::string problem;
};

class Function {
 public:
  /// Gets each line's index, in order, with a Result or a Problem.
  using OnAnswer = std::function<void(std::size_t lineIndex, const Frame& answer)>;

  /// Does no work until it is called.
  Function(Source source, WorkContext work) : source_(std::move(source)), work_(std::move(work)) {}
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;
  ~Function();

  /// After an overrun, answers may be missing for the lines before it too.
  [[nodiscard]] std::optional<Overrun> call(std::span<const std::string_view> lines,
                                            const OnAnswer& onAnswer);

 private:
  Source source_;
  WorkContext work_;
  /// Null while it owes answers, so that an exception ends the process.
  std::unique_ptr<Process> process_;
};

}  // namespace henge::javascript
