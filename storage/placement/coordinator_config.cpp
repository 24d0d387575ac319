#include "storage/placement/coordinator_config.hpp"

#include <array>

#include "base/json_copy.hpp"

namespace henge {
namespace {

void copyConfigCount(JsonWriter& out, const JsonField& field) {
  out.integer(field.integer(0));
}

void copyConfigFlag(JsonWriter& out, const JsonField& field) {
  out.flag(field.flagOr(false));
}

void copyConfigShare(JsonWriter& out, const JsonField& field) {
  const auto share = std::get<double>(convert(field.number(), ValueType::Double));
  if (!(share >= 0 && share <= 1)) {
    field.reject("must be from 0 to 1");
  }
  out.floating(share);
}

/// As in Druid, from a list, or from a text with commas.
void copyConfigNames(JsonWriter& out, const JsonField& field) {
  std::vector<std::string> names;
  if (field.isArray()) {
    names = field.texts();
  } else {
    names.emplace_back();
    for (const char letter : field.text()) {
      letter == ',' ? void(names.emplace_back()) : names.back().push_back(letter);
    }
  }
  out.beginArray();
  for (const auto& name : names) {
    if (!trim(name).empty()) {
      out.text(trim(name));
    }
  }
  out.endArray();
}

void copyConfigObject(JsonWriter& out, const JsonField& field) {
  if (!field.isObject()) {
    field.reject("must be an object");
  }
  copyJson(out, field);
}

void refuseConfigObject(JsonWriter& out, const JsonField& field) {
  field.refuseIfSet();
  out.token("{}");
}

struct ConfigKey {
  std::string_view name;
  std::string_view fallback;
  void (*copy)(JsonWriter& out, const JsonField& field);
};

constexpr auto kConfigKeys = std::to_array<ConfigKey>({
    {"smartSegmentLoading", "true", copyConfigFlag},
    {"maxSegmentsToMove", "100", copyConfigCount},
    {"replicationThrottleLimit", "500", copyConfigCount},
    {"maxSegmentsInNodeLoadingQueue", "500", copyConfigCount},
    {"decommissioningNodes", "[]", copyConfigNames},
    {"pauseCoordination", "false", copyConfigFlag},
    {"cloneServers", "{}", refuseConfigObject},
    {"historicalTierAliases", "{}", refuseConfigObject},
    // The rest are only stored and shown.
    {"millisToWaitBeforeDeleting", "900000", copyConfigCount},
    {"replicantLifetime", "15", copyConfigCount},
    {"balancerComputeThreads", "1", copyConfigCount},
    {"useRoundRobinSegmentAssignment", "true", copyConfigFlag},
    {"replicateAfterLoadTimeout", "false", copyConfigFlag},
    {"turboLoadingNodes", "[]", copyConfigNames},
    {"killDataSourceWhitelist", "[]", copyConfigNames},
    {"killPendingSegmentsSkipList", "[]", copyConfigNames},
    {"killTaskSlotRatio", "0.1", copyConfigShare},
    {"maxKillTaskSlots", "2147483647", copyConfigCount},
    {"debugDimensions", "null", copyConfigObject},
});

}  // namespace

PlacementLimits CoordinatorConfig::limitsFor(std::uint64_t segments) const {
  // The figures of Druid's smart segment loading.
  return fixedLimits.value_or(PlacementLimits{std::clamp<std::uint64_t>(segments / 50, 100, 1000),
                                              std::max<std::uint64_t>(segments / 20, 100)});
}

CoordinatorConfig coordinatorConfigIn(const std::map<std::string, std::string>& settings) {
  const auto stored = settings.find(std::string(kCoordinatorConfigKey));
  if (stored == settings.end()) {
    return {};
  }
  const JsonDocument document(stored->second);
  const auto root = document.root();
  const auto draining = root["decommissioningNodes"].texts();
  CoordinatorConfig config{
      std::nullopt, {draining.begin(), draining.end()}, root["pauseCoordination"].flagOr(false)};
  if (!root["smartSegmentLoading"].flagOr(true)) {
    const auto count = [&](std::string_view key) { return static_cast<std::uint64_t>(root[key].integer(0)); };
    const auto queue = count("maxSegmentsInNodeLoadingQueue");
    config.fixedLimits = PlacementLimits{count("maxSegmentsToMove"), count("replicationThrottleLimit"),
                                         queue == 0 ? UINT64_MAX : queue};
  }
  return config;
}

std::string completeCoordinatorConfig(const std::map<std::string, std::string>& settings,
                                      std::string_view posted) {
  const auto stored = settings.find(std::string(kCoordinatorConfigKey));
  const JsonDocument before(stored == settings.end() ? std::string_view("{}") : stored->second);
  const JsonDocument changes(posted);
  for (const auto& key : changes.root().keys()) {
    if (std::ranges::find(kConfigKeys, std::string_view(key), &ConfigKey::name) == kConfigKeys.end()) {
      fail(ErrorKind::InvalidInput, "The coordinator's configuration has no key [{}]", excerpt(key));
    }
  }
  JsonWriter out;
  out.beginObject();
  for (const auto& [name, fallback, copy] : kConfigKeys) {
    const auto field = (changes.root()[name].present() ? changes : before).root()[name];
    out.key(name);
    field.present() ? copy(out, field) : void(out.token(fallback));
  }
  return out.endObject().take();
}

}  // namespace henge
