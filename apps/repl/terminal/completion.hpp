// What may be typed next. Commands say it by their usage lines, and messages by their fields.
#pragma once

#include "apps/repl/session.hpp"

namespace henge::repl {

struct Completion {
  /// How much of the end of the text they take the place of.
  std::size_t typedBytes = 0;
  /// Sorted.
  std::vector<std::string> words{};
};

/// `typed` is the statement up to the cursor. What the cluster does not say within a moment is left out.
Completion complete(std::string_view typed, const Context& context);

}  // namespace henge::repl
