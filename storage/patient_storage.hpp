// Deep storage as a task sees it: a call waits out an outage, so that the work done so far is not lost.
#pragma once

#include "base/work_context.hpp"
#include "storage/deep_storage.hpp"

namespace henge {

/// How long work waits for deep storage to come back before it fails.
inline constexpr Millis kOutagePatience = std::chrono::minutes(15);

class PatientStorage final : public DeepStorage {
 public:
  /// `note` gets a line for the user when a call begins to wait, on any thread. `work` cancels the waiting.
  PatientStorage(DeepStorage& storage, WorkContext work, std::function<void(std::string)> note,
                 Millis patience = kOutagePatience)
      : storage_(storage), work_(std::move(work)), note_(std::move(note)), patience_(patience) {}

  /// True also if a try that seemed to fail has stored these bytes.
  bool create(const std::string& key, std::string_view bytes) override;
  std::optional<Blob> read(const std::string& key) override;
  std::vector<std::string> list(const std::string& folder) override;
  void remove(const std::string& key) override;
  void clear(const std::string& folder, const std::set<std::string>& kept) override;
  [[nodiscard]] std::string location() const override { return storage_.location(); }

 private:
  template <class Call>
  auto keepTrying(Call call);

  DeepStorage& storage_;
  WorkContext work_;
  std::function<void(std::string)> note_;
  Millis patience_;
};

}  // namespace henge
