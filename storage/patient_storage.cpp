#include "storage/patient_storage.hpp"

#include "base/log.hpp"
#include "base/long_wait.hpp"

namespace henge {
namespace {

constexpr Millis kFirstOutagePause{100};
constexpr Millis kLongestOutagePause{5000};

}  // namespace

template <class Call>
auto PatientStorage::keepTrying(Call call) {
  const auto start = work_.clock.steady();
  for (auto pause = kFirstOutagePause;; pause = std::min(2 * pause, kLongestOutagePause)) {
    try {
      return call();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unavailable || work_.clock.steady() - start >= patience_) {
        throw;
      }
      if (pause == kFirstOutagePause) {
        auto line = fmt::format("Waiting for deep storage: {}", error.what());
        log::warning("{}", line);
        note_(std::move(line));
      }
    }
    sleepUnlessStopped(pause, work_.cancellation);
    work_.throwIfStopped();
  }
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
