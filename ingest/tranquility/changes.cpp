#include "ingest/tranquility/changes.hpp"

#include "base/json_reader.hpp"
#include "ingest/tranquility/translation.hpp"

namespace henge {
namespace {

/// Empty if no Tranquility config made it.
std::string configFileOf(const SupervisorEntry& supervisor) {
  auto file =
      attempt([&] { return JsonDocument(supervisor.spec).root()["context"][kTranquilityFileKey].text(); });
  return file.ok() ? file.value() : "";
}

const SupervisorEntry* namesakeOf(const SupervisorEntry& supervisor,
                                  const std::vector<SupervisorEntry>& others) {
  const auto found = std::ranges::find(others, supervisor.stream.supervisor,
                                       [](const SupervisorEntry& other) { return other.stream.supervisor; });
  return found == others.end() ? nullptr : &*found;
}

}  // namespace

TranquilityChanges changesFor(const std::string& file, const std::vector<SupervisorEntry>& wanted,
                              const std::vector<SupervisorEntry>& stored) {
  TranquilityChanges changes;
  for (const auto& supervisor : stored) {
    const auto origin = namesakeOf(supervisor, wanted) == nullptr ? configFileOf(supervisor) : "";
    if (origin == file) {
      changes.ended.push_back(supervisor.stream.supervisor);
    } else if (!origin.empty()) {
      changes.warnings.push_back(
          fmt::format("Supervisor [{}] is from another config, [{}], and goes on running",
                      supervisor.stream.supervisor.value, origin));
    }
  }
  for (const auto& supervisor : wanted) {
    const auto* known = namesakeOf(supervisor, stored);
    if (known != nullptr && configFileOf(*known).empty()) {
      changes.warnings.push_back(fmt::format(
          "Supervisor [{}] was posted by other means, and is kept; terminate it and start this node "
          "again, for the config's to take its place",
          supervisor.stream.supervisor.value));
    } else if (known == nullptr || known->spec != supervisor.spec) {
      changes.posted.emplace_back(supervisor).suspended = known != nullptr && known->suspended;
    }
  }
  return changes;
}

}  // namespace henge
