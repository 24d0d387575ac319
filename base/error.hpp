// The error policy. Libraries throw Error; an actor turns what it catches into the failure of one request.
// User input never trips an assertion, and a message names its cause in the user's terms.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include <fmt/core.h>

namespace henge {

/// Travels between nodes by number: add kinds at the end.
enum class ErrorKind : std::uint8_t {
  InvalidInput,
  NotFound,
  Conflict,       ///< The state has moved on; sending the same again cannot help.
  ResourceLimit,  ///< Past the memory limit or another stated one.
  Timeout,
  Cancelled,
  Unavailable,  ///< May work if tried again, here or elsewhere.
  Corrupt,
  Internal,
  Unauthenticated,
  Forbidden,
  TooMany,  ///< Past a limit on rate or concurrency. May work later.
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

template <class... Arguments>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(kind, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// The exception being handled, whatever its type. Call only inside a catch block.
Error currentError();

/// The value of work that has none.
struct Done {};

/// The outcome of work that finished elsewhere, where an exception cannot reach.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : outcome_(std::move(value)) {}
  Result(const Error& error) : outcome_(error) {}

  [[nodiscard]] bool ok() const { return outcome_.index() == 0; }
  [[nodiscard]] const Error& error() const { return std::get<Error>(outcome_); }

  /// Throws the error, if there is one.
  T& value() {
    if (!ok()) {
      throw Error(error());
    }
    return std::get<T>(outcome_);
  }

 private:
  std::variant<T, Error> outcome_;
};

template <class Work>
using ValueOf =
    std::conditional_t<std::is_void_v<std::invoke_result_t<Work&>>, Done, std::invoke_result_t<Work&>>;

template <class Work>
Result<ValueOf<Work>> attempt(Work work) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work&>>) {
      work();
      return Done{};
    } else {
      return work();
    }
  } catch (...) {
    return currentError();
  }
}

}  // namespace henge
