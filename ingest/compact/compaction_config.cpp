#include "ingest/compact/compaction_config.hpp"

#include <simdjson.h>

#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "ingest/compact/compact_spec.hpp"
#include "ingest/spec/specs.hpp"
#include "ingest/task/task.hpp"
#include "storage/audit.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxConfigBytes = kMiB;
constexpr std::int64_t kDefaultTaskPriority = 25;
constexpr std::int64_t kDefaultInputBytes = 100'000'000'000'000;
constexpr std::string_view kDefaultSkipOffset = "P1D";

/// What a config hands on to its tasks as it is.
constexpr std::array kTaskMembers{"maxRowsPerSegment", "tuningConfig", "granularitySpec",
                                  "dimensionsSpec",    "metricsSpec",  "transformSpec"};

/// The JSON of each of an object's members that is not null.
using JsonMembers = std::map<std::string, std::string>;

JsonMembers membersOf(std::string_view json) {
  simdjson::dom::parser parser;
  simdjson::dom::object object;
  if (const auto problem = parser.parse(simdjson::padded_string(withoutByteOrderMark(json))).get(object)) {
    fail(ErrorKind::InvalidInput, "The config is not valid JSON: {}", simdjson::error_message(problem));
  }
  JsonMembers members;
  for (const auto& [key, value] : object) {
    if (value.is_null()) {
      members.erase(std::string(key));
    } else {
      members[std::string(key)] = simdjson::minify(value);
    }
  }
  return members;
}

void writeMembers(JsonWriter& out, const JsonMembers& members) {
  for (const auto& [key, json] : members) {
    out.key(key).token(json);
  }
}

/// Both run alike.
void checkEngine(const JsonField& field) {
  field.allowOnly({"native", "msq"});
}

Period readSkipOffset(const JsonField& field) {
  const auto offset = field.present() ? field.parsed(parsePeriod) : parsePeriod(kDefaultSkipOffset);
  if (offset.meanLength() < 0ms) {
    field.reject("cannot be negative");
  }
  return offset;
}

void writeInputSpec(JsonWriter& out, const CompactionJob& job) {
  out.key("inputSpec").beginObject();
  if (job.segments.empty()) {
    out.key("type").text("interval").key("interval").text(formatInterval(job.interval));
  } else {
    out.key("type").text("segments").key("segments").texts(job.segments, &SegmentId::value);
  }
  out.endObject();
}

JsonMembers configFor(const std::string& datasource, const CompactionRule& rule, const Settings& settings) {
  if (const auto* small = std::get_if<SmallSegmentRule>(&rule)) {
    return {
        {"tuningConfig",
         fmt::format(R"({{"partitionsSpec":{{"type":"dynamic","maxRowsPerSegment":{}}}}})", small->maxRows)}};
  }
  return membersOf(settings.at(std::string(kCompactionConfigKey) + datasource));
}

}  // namespace

Settings settingsUnder(const Settings& settings, std::string_view prefix) {
  const auto found = findSettings(prefix, settings);
  return {found.begin(), found.end()};
}

CompactionConfig readCompactionConfig(std::string_view json) {
  if (json.size() > kMaxConfigBytes) {
    fail(ErrorKind::InvalidInput, "A compaction config may have at most {} bytes", kMaxConfigBytes);
  }
  const JsonDocument document(json);
  const auto root = document.root();
  root["type"].allowOnly({"inline"});
  std::ignore = root["taskPriority"].integerOr(0, INT32_MIN);
  std::ignore = root["taskContext"]["priority"].integerOr(0, INT32_MIN);
  std::ignore = root["ioConfig"]["dropExisting"].flagOr(false);
  checkEngine(root["engine"]);
  if (root["segmentGranularity"].present()) {
    root["segmentGranularity"].reject("belongs in granularitySpec");
  }
  const auto settings = readCompactSettings(root, root["taskContext"]);
  const ConfiguredRule rule{
      .fingerprint = settings.fingerprint(),
      .segmentGranularity = settings.segmentGranularity,
      .skipOffsetFromLatest = readSkipOffset(root["skipOffsetFromLatest"]),
      .skipIntervals = root["skipIntervals"].present() ? readIntervals(root["skipIntervals"]) : Intervals(),
      .maxInputBytes =
          static_cast<std::uint64_t>(root["inputSegmentSizeBytes"].integerOr(kDefaultInputBytes, 0))};
  return {readName(root["dataSource"]), root["enabled"].flagOr(true) ? std::optional(rule) : std::nullopt};
}

std::string completeCompactionConfig(std::string_view json) {
  auto members = membersOf(json);
  members.insert({{"taskPriority", std::to_string(kDefaultTaskPriority)},
                  {"inputSegmentSizeBytes", std::to_string(kDefaultInputBytes)},
                  {"skipOffsetFromLatest", JsonWriter().text(kDefaultSkipOffset).take()},
                  {"ioConfig", "null"},
                  {"taskContext", "null"}});
  for (const auto* key : kTaskMembers) {
    members.emplace(key, "null");
  }
  JsonWriter out;
  writeMembers(out.beginObject(), members);
  return out.endObject().take();
}

CompactionLimits readCompactionLimits(const JsonField& field, CompactionLimits limits) {
  checkEngine(field["engine"]);
  if (const auto ratio = field["compactionTaskSlotRatio"]; ratio.present()) {
    limits.slotRatio = std::get<double>(convert(ratio.number(), ValueType::Double));
    if (std::isnan(limits.slotRatio) || limits.slotRatio < 0 || limits.slotRatio > 1) {
      ratio.reject("must be from 0 to 1");
    }
  }
  if (const auto most = field["maxCompactionTaskSlots"]; most.present()) {
    limits.maxSlots = static_cast<std::uint64_t>(most.integer(0));
  }
  if (const auto order = field["compactionPolicy"]; order.present()) {
    order["type"].allowOnly({"newestSegmentFirst"});
    const auto first = order["priorityDatasource"];
    limits.priorityDatasource = first.present() ? std::optional(readName(first)) : std::nullopt;
  }
  return limits;
}

CompactionLimits compactionLimitsIn(const Settings& settings) {
  const auto stored = settings.find(std::string(kCompactionLimitsKey));
  return stored == settings.end() ? CompactionLimits()
                                  : readCompactionLimits(JsonDocument(stored->second).root(), {});
}

void writeCompactionLimits(JsonWriter& out, const CompactionLimits& limits) {
  out.key("compactionTaskSlotRatio").floating(limits.slotRatio);
  out.key("maxCompactionTaskSlots").count(limits.maxSlots);
  out.key("compactionPolicy").beginObject().key("type").text("newestSegmentFirst").key("priorityDatasource");
  limits.priorityDatasource ? out.text(*limits.priorityDatasource) : out.null();
  out.endObject().key("useSupervisors").flag(false).key("engine").text("native");
}

CompactionPolicy compactionPolicyOf(const Catalog& catalog) {
  CompactionPolicy policy{.limits = compactionLimitsIn(catalog.settings)};
  if (const auto asked = catalog.settings.find(std::string(kCompactionAskedKey));
      asked != catalog.settings.end()) {
    policy.asked = readTime(JsonDocument(asked->second).root()["time"]);
  }
  for (const auto& [id, supervisor] : catalog.supervisors) {
    const auto maxRows = readStreamSpec(supervisor.spec).tuning.maxRowsPerSegment;
    policy.rules.emplace(supervisor.stream.datasource, SmallSegmentRule{maxRows});
  }
  for (const auto& [datasource, json] : settingsUnder(catalog.settings, kCompactionConfigKey)) {
    policy.rules.erase(datasource);
    if (const auto rule = readCompactionConfig(json).rule) {
      policy.rules.emplace(datasource, *rule);
    }
  }
  return policy;
}

SubmitTask automaticCompactionTask(const CompactionJob& job, const CompactionPolicy& policy,
                                   const Settings& settings, const TaskId& id) {
  auto config = configFor(job.datasource, policy.rules.at(job.datasource), settings);
  auto context = config.contains("taskContext") ? membersOf(config["taskContext"]) : JsonMembers();
  config.emplace("taskPriority", std::to_string(kDefaultTaskPriority));
  context.emplace("priority", config["taskPriority"]);
  std::erase_if(config,
                [](const auto& member) { return std::ranges::count(kTaskMembers, member.first) == 0; });

  JsonWriter out;
  out.beginObject().key("type").text("compact").key("dataSource").text(job.datasource);
  out.key("ioConfig").beginObject().key("type").text("compact");
  // A config is for all time, and old chunks may lack a newer column.
  writeInputSpec(out.key("allowMissingColumns").flag(true), job);
  writeMembers(out.endObject(), config);
  writeMembers(out.key("context").beginObject(), context);
  SubmitTask submitted{.task = {}, .spec = out.endObject().endObject().take()};
  submitted.task = describeTask(submitted.spec, IngestContext::kDefaultMaxTimeChunks);
  submitted.task.id = id;
  submitted.task.isAutomatic = true;
  return submitted;
}

}  // namespace henge
