#include "storage/patient_storage.hpp"

namespace henge {

template <class Call>
auto PatientStorage::keepTrying(Call call) {
  const auto isAway = [](const Error& error) { return error.kind() == ErrorKind::Unavailable; };
  return wait_.keepTrying("deep storage", isAway, std::move(call));
}

bool PatientStorage::create(const std::string& key, std::string_view bytes) {
  int tries = 0;
  return keepTrying([&] {
    ++tries;
    if (storage_.create(key, bytes)) {
      return true;
    }
    const auto stored = tries > 1 ? storage_.read(key) : std::nullopt;
    return stored && stored->bytes() == bytes;
  });
}

std::optional<Blob> PatientStorage::read(const std::string& key) {
  return keepTrying([&] { return storage_.read(key); });
}

std::vector<std::string> PatientStorage::list(const std::string& folder) {
  return keepTrying([&] { return storage_.list(folder); });
}

void PatientStorage::remove(const std::string& key) {
  keepTrying([&] { storage_.remove(key); });
}

void PatientStorage::clear(const std::string& folder, const std::set<std::string>& kept) {
  keepTrying([&] { storage_.clear(folder, kept); });
}

}  // namespace henge
