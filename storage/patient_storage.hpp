// Deep storage as a task sees it: a call waits out an outage, so that the work done so far is not lost.
#pragma once

#include "storage/deep_storage.hpp"
#include "storage/outage.hpp"

namespace henge {

class PatientStorage final : public DeepStorage {
 public:
  PatientStorage(DeepStorage& storage, WorkContext work, std::function<void(std::string)> note,
                 Millis patience = kOutagePatience)
      : storage_(storage), wait_{std::move(work), std::move(note), patience} {}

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
  OutageWait wait_;
};

}  // namespace henge
