// Where the log goes, and in what form.
#pragma once

#include <optional>
#include <string>

#include "base/log.hpp"

namespace henge::log {

enum class Format : std::uint8_t { Text, Json };

struct Output {
  static constexpr std::uint64_t kUsualFileBytes = std::uint64_t{100} << 20U;
  static constexpr std::size_t kUsualOlderFiles = 5;

  Format format = Format::Text;
  Level level = Level::Info;
  /// Empty for standard error.
  std::string file{};
  /// At this size the file is renamed, as from henge.log to henge.1.log, and a new one is begun.
  std::optional<std::uint64_t> fileBytes{};
  std::optional<std::size_t> olderFiles{};
};

/// Call it before another thread logs. Throws InvalidInput or Unavailable, naming the flag.
void setOutput(const Output& output);

}  // namespace henge::log
