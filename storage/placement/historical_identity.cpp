#include "storage/placement/historical_identity.hpp"

#include "base/codec.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kRosterFormat = 1;
using StoredRoster = std::pair<std::uint32_t, HistoricalRoster>;

}  // namespace

HistoricalIdentity::HistoricalIdentity(FileSystem& files, const Path& folder, Random& random)
    : files_(files), rosterFile_(folder / "roster") {
  createFolders(files, folder);
  removeTemporaries(files, folder);
  const auto idFile = folder / "id";
  if (!files.exists(idFile)) {
    createDurably(files, idFile, fmt::format("{:016x}", random.next()));
  }
  id_ = {std::string(files.map(idFile).bytes())};
}

HistoricalRoster HistoricalIdentity::readRoster() const {
  auto stored = attempt([&] { return codec::decode<StoredRoster>(files_.map(rosterFile_).bytes()); });
  return stored.ok() && stored.value().first == kRosterFormat ? std::move(stored.value().second)
                                                              : HistoricalRoster();
}

void HistoricalIdentity::writeRoster(const HistoricalRoster& roster) const {
  files_.remove(rosterFile_);
  createDurably(files_, rosterFile_, codec::encode(StoredRoster(kRosterFormat, roster)));
}

}  // namespace henge
