#include "base/log.hpp"

#include <algorithm>
#include <string>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace henge::log {
namespace {

spdlog::logger& logger() {
  static const auto kLogger = [] {
    auto created =
        std::make_shared<spdlog::logger>("henge", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    created->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %-7l %v", spdlog::pattern_time_type::utc);
    return created;
  }();
  return *kLogger;
}

spdlog::level::level_enum spdlogLevel(Level level) {
  if (level == Level::Info) {
    return spdlog::level::info;
  }
  return level == Level::Warning ? spdlog::level::warn : spdlog::level::err;
}

}  // namespace

void write(Level level, std::string_view message) {
  // Messages quote users' text, which must not forge lines or drive a terminal.
  std::string line(message);
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  // Terminals also obey the controls from U+0080 to U+009F.
  for (auto at = line.find('\xC2'); at != std::string::npos; at = line.find('\xC2', at + 1)) {
    if ((static_cast<unsigned char>(line[at + 1]) & 0xE0U) == 0x80) {
      line[at] = line[at + 1] = ' ';
    }
  }
  logger().log(spdlogLevel(level), spdlog::string_view_t(line));
}

void setLevel(Level level) {
  logger().set_level(spdlogLevel(level));
}

}  // namespace henge::log
