// Lines in a few files of bounded size, the oldest of which gives way. Not thread-safe.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

namespace henge::log {

class RecordFiles {
 public:
  /// `bytes` is for all the files together. Opens nothing yet.
  RecordFiles(std::filesystem::path latest, std::size_t bytes);
  RecordFiles(RecordFiles&&) noexcept;
  ~RecordFiles();

  /// These throw Unavailable, and may be called again afterwards. The line is given without its end.
  void write(std::string_view line);
  /// Hands what was written to the operating system.
  void flush();

  /// Latest first. Some may not exist.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

 private:
  struct Sink;

  template <class Work>
  void withSink(const Work& work);

  std::filesystem::path latest_;
  std::size_t bytes_;
  std::unique_ptr<Sink> sink_;
};

}  // namespace henge::log
