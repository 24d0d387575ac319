#include "base/log_records.hpp"

#include <fstream>

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include "base/error.hpp"

namespace henge::log {
namespace {

constexpr std::size_t kRecordFiles = 4;

bool endsWithinLine(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  char last = '\n';
  file.seekg(-1, std::ios::end).get(last);
  return std::filesystem::is_regular_file(path) && last != '\n';
}

}  // namespace

struct RecordFiles::Sink {
  Sink(const std::filesystem::path& path, std::size_t bytes)
      : files(path.string(), bytes / kRecordFiles, kRecordFiles - 1) {
    files.set_formatter(std::make_unique<spdlog::pattern_formatter>("%v"));
    // What a crash or a full disk cut short must not spoil the next line.
    if (endsWithinLine(path)) {
      write("");
    }
  }

  void write(std::string_view line) { files.log({"", spdlog::level::info, spdlog::string_view_t(line)}); }

  spdlog::sinks::rotating_file_sink_st files;
};

RecordFiles::RecordFiles(std::filesystem::path latest, std::size_t bytes)
    : latest_(std::move(latest)), bytes_(bytes) {}
RecordFiles::RecordFiles(RecordFiles&&) noexcept = default;
RecordFiles::~RecordFiles() = default;

template <class Work>
void RecordFiles::withSink(const Work& work) {
  try {
    if (!sink_) {
      sink_ = std::make_unique<Sink>(latest_, bytes_);
    }
    work(*sink_);
  } catch (const std::exception& problem) {
    sink_.reset();
    throw Error(ErrorKind::Unavailable, problem.what());
  }
}

void RecordFiles::write(std::string_view line) {
  withSink([&](Sink& sink) { sink.write(line); });
}

void RecordFiles::flush() {
  withSink([](Sink& sink) { sink.files.flush(); });
}

std::vector<std::filesystem::path> RecordFiles::paths() const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(kRecordFiles);
  for (std::size_t age = 0; age < kRecordFiles; ++age) {
    paths.emplace_back(spdlog::sinks::rotating_file_sink_st::calc_filename(latest_.string(), age));
  }
  return paths;
}

}  // namespace henge::log
