// Turns the form of a spec and its files into stored files and a task. Calls block. Not thread-safe.
#pragma once

#include "actors/services.hpp"
#include "apps/http/access/caller.hpp"
#include "apps/http/upload/multipart.hpp"
#include "ingest/source/upload.hpp"

namespace henge::http {

class LoadForm final : private FormSink {
 public:
  /// Stores nothing yet.
  LoadForm(const Services& services, CallerPtr caller, std::string_view contentType, std::string folder);

  /// Refuses a bad spec as soon as that has come.
  void take(std::string_view bytes) { parser_.take(bytes); }
  SubmitTask finish();

 private:
  void beginPart(FormPart part) override;
  void write(std::string_view bytes) override;
  void endPart() override;

  [[nodiscard]] SubmitTask taskSoFar() const;

  MultipartParser parser_;
  CallerPtr caller_;
  std::string folder_;
  std::uint64_t maxTimeChunks_;
  UploadWriter writer_;
  std::optional<std::string> spec_;
  bool isInSpec_ = false;
};

}  // namespace henge::http
