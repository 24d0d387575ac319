// Logging to standard error. A facade, because spdlog's headers cost seconds per file. Thread-safe.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace henge::log {

enum class Level : std::uint8_t { Info, Warning, Error };

void write(Level level, std::string_view message);

/// Lines below `level` are dropped.
void setLevel(Level level);

template <class... Arguments>
void info(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write(Level::Info, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
void warning(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write(Level::Warning, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
void error(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write(Level::Error, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace henge::log
