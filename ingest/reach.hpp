// What a spec wants of the machine beyond its own text. Its readers say so as they meet it, so the check
// covers exactly what will be used, wherever in a task, supervisor, sample or statement that stands.
#pragma once

#include <functional>
#include <optional>

#include "base/error.hpp"

namespace henge {

struct Reach {
  enum class Kind : std::uint8_t {
    Place,    ///< A path, a URL, or kafka://HOST:PORT/TOPIC. Without secrets.
    Machine,  ///< The node's own variables, key files or identity, which no list of places can allow.
    JavaScript
  };

  Kind kind;
  /// For a Place, that. Otherwise what a message calls it.
  std::string what;
};

/// For the readers of specs. Throws if this thread has a ReachCheck, and that refuses.
void noteReach(const Reach& reach);

/// Applies to the specs that its thread reads while it lives.
class ReachCheck {
 public:
  /// `check` refuses by throwing an Error.
  explicit ReachCheck(std::function<void(const Reach&)> check);
  ReachCheck(const ReachCheck&) = delete;
  ReachCheck& operator=(const ReachCheck&) = delete;
  ~ReachCheck();

  /// Throws the refusal as it was, whatever the readers have made of it on its way up.
  template <class Read>
  auto apply(Read read) {
    auto outcome = attempt(std::move(read));
    if (refusal_) {
      throw Error(*refusal_);
    }
    return std::move(outcome.value());
  }

 private:
  friend void noteReach(const Reach& reach);

  std::function<void(const Reach&)> check_;
  ReachCheck* outer_;
  std::optional<Error> refusal_;
};

}  // namespace henge
