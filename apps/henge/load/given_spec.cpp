#include <fmt/format.h>

#include "apps/client/user_text.hpp"
#include "apps/henge/load/specs.hpp"
#include "base/iso_time.hpp"
#include "base/json_writer.hpp"
#include "ingest/source/upload.hpp"
#include "ingest/spec/spec_edit.hpp"
#include "ingest/spec/specs.hpp"

namespace henge::loading {
namespace {

std::string effectOfGiven(const BatchSpec& spec) {
  const auto& name = spec.schema.datasource;
  if (spec.appends) {
    return fmt::format("appends to [{}]", name);
  }
  if (!spec.dropsExisting) {
    return fmt::format(
        "replaces each time chunk of [{}] that gets a row, as the spec's segmentGranularity cuts them", name);
  }
  if (!spec.schema.intervals) {
    return fmt::format("replaces all rows of [{}]", name);
  }
  std::vector<std::string> intervals;
  std::ranges::transform(*spec.schema.intervals, std::back_inserter(intervals), formatInterval);
  return fmt::format("replaces the rows of [{}] in {}", name, fmt::join(intervals, ", "));
}

LoadSpec withFlags(const std::string& given, const LoadOptions& options) {
  auto json = specWithUploads(given, {});
  const JsonDocument document(json);
  const auto io = document.root()["spec"]["ioConfig"];
  if (!options.replaces && (!io["appendToExisting"].flagOr(true) || io["dropExisting"].flagOr(false) ||
                            io["dropAll"].flagOr(false))) {
    fail(ErrorKind::InvalidInput, "It says to overwrite; add --replace if that is meant");
  }
  json = specWithMember(json, {"spec", "ioConfig", "appendToExisting"}, options.replaces ? "false" : "true");
  if (!options.datasource.empty()) {
    json = specWithMember(json, {"spec", "dataSchema", "dataSource"},
                          JsonWriter().text(options.datasource).take());
  }
  if (options.maxBadRows) {
    json = specWithMember(json, {"spec", "tuningConfig", "maxParseExceptions"},
                          std::to_string(*options.maxBadRows));
  }
  const auto spec = readBatchSpec(JsonDocument(json).root());
  return {json, spec.schema.datasource, effectOfGiven(spec)};
}

}  // namespace

LoadSpec readGivenSpec(const LoadOptions& options) {
  const auto given = client::readUserText(options.specFile);
  auto spec = attempt([&] { return withFlags(given, options); });
  if (!spec.ok()) {
    fail(ErrorKind::InvalidInput, "--spec [{}]: {}", options.specFile, spec.error().what());
  }
  return std::move(spec.value());
}

}  // namespace henge::loading
