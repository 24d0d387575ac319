#include "base/log.hpp"

#include <algorithm>
#include <filesystem>
#include <string>

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "base/error.hpp"
#include "base/json_writer.hpp"
#include "base/log_output.hpp"
#include "base/text.hpp"

namespace henge::log {
namespace {

struct Log {
  Log(spdlog::sink_ptr sink, Format form) : logger("henge", std::move(sink)), format(form) {
    logger.set_pattern(format == Format::Json
                           ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})"
                           : "%Y-%m-%dT%H:%M:%S.%eZ %-7l %v",
                       spdlog::pattern_time_type::utc);
    // The last lines before a crash matter most.
    logger.flush_on(spdlog::level::info);
  }

  spdlog::logger logger;
  Format format;
};

Log& currentLog() {
  static Log current(std::make_shared<spdlog::sinks::stderr_sink_mt>(), Format::Text);
  return current;
}

spdlog::sink_ptr sinkOf(const Output& output) {
  if (output.file.empty()) {
    if (output.fileBytes || output.olderFiles) {
      fail(ErrorKind::InvalidInput, "{} needs --log-file",
           output.fileBytes ? "--log-file-size" : "--log-files");
    }
    return std::make_shared<spdlog::sinks::stderr_sink_mt>();
  }
  std::error_code absent;
  if (const auto found = std::filesystem::status(output.file, absent);
      exists(found) && !is_regular_file(found)) {
    fail(ErrorKind::InvalidInput, "--log-file takes a plain file, which [{}] is not", output.file);
  }
  try {
    return std::make_shared<spdlog::sinks::rotating_file_sink_mt>(
        output.file, output.fileBytes.value_or(Output::kUsualFileBytes),
        output.olderFiles.value_or(Output::kUsualOlderFiles));
  } catch (const spdlog::spdlog_ex& problem) {
    fail(ErrorKind::Unavailable, "--log-file cannot be written: {}", problem.what());
  }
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
  auto line = excerpt(message, message.size());
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  // Terminals also obey the controls from U+0080 to U+009F.
  for (auto at = line.find('\xC2'); at != std::string::npos; at = line.find('\xC2', at + 1)) {
    if ((static_cast<unsigned char>(line[at + 1]) & 0xE0U) == 0x80) {
      line[at] = line[at + 1] = ' ';
    }
  }
  if (currentLog().format == Format::Json) {
    line = JsonWriter().text(line).take();
  }
  currentLog().logger.log(spdlogLevel(level), spdlog::string_view_t(line));
}

void setLevel(Level level) {
  currentLog().logger.set_level(spdlogLevel(level));
}

void setOutput(const Output& output) {
  currentLog() = Log(sinkOf(output), output.format);
  setLevel(output.level);
}

}  // namespace henge::log
