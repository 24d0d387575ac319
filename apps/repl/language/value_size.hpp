// Through variables, a short script could double a value on each line, or nest it deeper than the stack goes.
#pragma once

#include "apps/client/exact_json.hpp"
#include "base/bytes.hpp"
#include "base/error.hpp"

namespace henge::repl {

/// Of one value, as its parts come.
class ValueSize {
 public:
  /// Throws InvalidInput past a limit.
  void add(const client::ExactJson& part, std::size_t level = 0) {
    bytes_ += part.text.size();
    for (const auto& key : part.keys) {
      bytes_ += key.size();
    }
    if (++parts_ > kMaxParts || bytes_ > kMaxBytes || level > kMaxLevels) {
      fail(ErrorKind::InvalidInput, "A value may have {} MiB of text, {} parts and {} levels",
           kMaxBytes / kMiB, kMaxParts, kMaxLevels);
    }
    for (const auto& item : part.items) {
      add(item, level + 1);
    }
  }

 private:
  static constexpr std::size_t kMaxBytes = 64 * kMiB;
  static constexpr std::size_t kMaxParts = 2'000'000;
  static constexpr std::size_t kMaxLevels = 200;

  std::size_t bytes_ = 0;
  std::size_t parts_ = 0;
};

inline client::ExactJson withinLimits(client::ExactJson value) {
  ValueSize().add(value);
  return value;
}

}  // namespace henge::repl
