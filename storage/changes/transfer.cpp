#include "storage/changes/transfer.hpp"

#include "base/text.hpp"
#include "storage/changes/retention.hpp"
#include "storage/changes/supervisors.hpp"
#include "storage/compaction_policy.hpp"
#include "storage/retention/rule_book.hpp"

namespace henge {
namespace {

std::optional<std::string> findSetting(const Catalog& catalog, std::string_view prefix,
                                       const std::string& datasource) {
  const auto found = catalog.settings.find(std::string(prefix) + datasource);
  return found == catalog.settings.end() ? std::nullopt : std::optional(found->second);
}

/// What shows that the datasource exists, if anything does.
std::optional<std::string> findTraceOf(const Catalog& catalog, const std::string& datasource) {
  const auto isOwn = [&](const auto& entry) { return entry.second.datasource == datasource; };
  if (std::ranges::any_of(catalog.segments, isOwn)) {
    return "it has segments";
  }
  if (std::ranges::any_of(catalog.unused, isOwn)) {
    return "it has unused segments, which a kill task removes";
  }
  if (const auto task = std::ranges::find_if(catalog.tasks, isOwn); task != catalog.tasks.end()) {
    return fmt::format("task [{}] is working on it", task->first.value);
  }
  for (const auto& [id, supervisor] : catalog.supervisors) {
    if (supervisor.stream.datasource == datasource) {
      return fmt::format("supervisor [{}] feeds it", id.value);
    }
  }
  for (const auto& [key, stream] : catalog.streams) {
    if (key.datasource == datasource && stream.log) {
      return fmt::format("pushes to supervisor [{}] await publishing", key.supervisor.value);
    }
  }
  return std::nullopt;
}

void checkNamesAreFree(const Catalog& catalog, const BeginImport& names) {
  if (const auto trace = findTraceOf(catalog, names.datasource)) {
    fail(ErrorKind::Conflict, "Datasource [{}] already exists: {}", names.datasource, *trace);
  }
  for (const auto& id : names.supervisors) {
    if (const auto taken = catalog.supervisors.find(id); taken != catalog.supervisors.end()) {
      fail(ErrorKind::Conflict, "Supervisor [{}] already exists, and feeds datasource [{}]", id.value,
           taken->second.stream.datasource);
    }
  }
}

bool isImportOpen(const Catalog& catalog, Version version, Timestamp now) {
  const auto folder = catalog.garbage.find(folderOf(version));
  return folder != catalog.garbage.end() && folder->second.mayGrow && now < folder->second.since;
}

bool isPushLog(const Offsets::value_type& offset) {
  return offset.first.topic.empty();
}

/// Kafka's offsets become the imported ones, whatever an earlier datasource of that name left. Those of push
/// logs and the generations count what happened in this cluster, and stay.
void importStreams(Decision& decision, const DatasourceContents& contents) {
  std::map<StreamKey, StreamEntry> streams;
  for (const auto& [key, left] : decision.catalog.streams) {
    if (key.datasource == contents.name) {
      auto& stream = streams[key] = {.key = key, .generation = left.generation, .unreadSince = decision.now};
      std::ranges::copy_if(left.offsets, std::inserter(stream.offsets, stream.offsets.end()), isPushLog);
    }
  }
  for (const auto& imported : contents.streams) {
    auto& stream = streams.try_emplace(imported.key, StreamEntry{imported.key}).first->second;
    std::ranges::remove_copy_if(imported.offsets, std::inserter(stream.offsets, stream.offsets.end()),
                                isPushLog);
    stream.clusters = imported.clusters;
    stream.subscriptions = imported.subscriptions;
    stream.unreadSince = imported.unreadSince;
    stream.lost = imported.lost;
  }
  for (auto& [key, stream] : streams) {
    stream.epoch = decision.issueVersion();
    decision.record.streams.push_back(std::move(stream));
  }
  // An earlier datasource's receipts would vouch for pushes that are not among the imported rows.
  for (const auto& [key, attachment] : decision.catalog.attachments) {
    if (attachment.stream.datasource == contents.name) {
      decision.record.droppedAttachments.push_back(key);
    }
  }
}

}  // namespace

DatasourceContents contentsOf(const Catalog& catalog, const std::string& datasource) {
  DatasourceContents contents{datasource, catalog.position,
                              SegmentFilter{datasource}.select(catalog.segments),
                              findSetting(catalog, kRuleSettings, datasource),
                              findSetting(catalog, kCompactionConfigKey, datasource)};
  std::ranges::stable_sort(contents.segments, {}, [](const SegmentEntry& segment) {
    return std::tuple(segment.interval.start, segment.published, segment.file.id.value.size());
  });
  for (const auto& [id, supervisor] : catalog.supervisors) {
    if (supervisor.stream.datasource == datasource) {
      contents.supervisors.push_back(supervisor);
    }
  }
  for (const auto& [key, stream] : catalog.streams) {
    if (key.datasource == datasource) {
      // It holds a spec, and names disks that mean nothing elsewhere.
      contents.streams.emplace_back(stream).log.reset();
    }
  }
  if (contents.segments.empty() && contents.supervisors.empty()) {
    fail(ErrorKind::NotFound, "There is no datasource [{}]", excerpt(datasource));
  }
  return contents;
}

std::string importedKeyOf(Version version, std::size_t number) {
  return fmt::format("{}/{}.henge", folderOf(version), number);
}

void nameForImport(DatasourceContents& contents, Version version) {
  std::map<Interval, std::uint32_t> partitions;
  std::size_t files = 0;
  for (auto& segment : contents.segments) {
    segment.file.id = segmentIdOf(contents.name, segment.interval, version, partitions[segment.interval]++);
    segment.file.key = importedKeyOf(version, files++);
  }
}

void checkImportIsOpen(const Catalog& catalog, Version version, Timestamp now) {
  if (!isImportOpen(catalog, version, now)) {
    fail(ErrorKind::Conflict, "Import [{}] has ended, or took so long that its files were given up",
         toMillis(version.value));
  }
}

BeginImport beginningOf(const DatasourceContents& contents) {
  BeginImport beginning{contents.name};
  for (const auto& supervisor : contents.supervisors) {
    beginning.supervisors.insert(supervisor.stream.supervisor);
  }
  return beginning;
}

void decideChange(Decision& decision, const HoldFiles& change) {
  for (const auto& [holder, hold] : decision.catalog.holds) {
    if (hold.until <= decision.now && holder != change.holder) {
      decision.record.droppedHolds.push_back(holder);
    }
  }
  decision.record.holds.push_back({change.holder, change.datasource, decision.now + kHoldLifetime});
}

void decideChange(Decision& decision, const ReleaseFiles& change) {
  decision.record.droppedHolds.push_back(change.holder);
}

void decideChange(Decision& decision, const BeginImport& change) {
  checkNamesAreFree(decision.catalog, change);
  decision.record.garbage.push_back(
      {folderOf(decision.issueVersion()), decision.now + kUploadPatience, std::nullopt, true});
}

void decideChange(Decision& decision, const FinishImport& change) {
  const auto& contents = change.contents;
  checkImportIsOpen(decision.catalog, change.version, decision.now);
  checkNamesAreFree(decision.catalog, beginningOf(contents));
  // What else was uploaded to it goes.
  decision.record.garbage.push_back({folderOf(change.version), decision.now});
  decision.publish(contents.segments, std::nullopt);
  for (auto& segment : decision.record.segments) {
    segment.appendSubmitted = {};
  }
  if (contents.rules) {
    decideChange(decision, PutRules{contents.name, *contents.rules, "henge import"});
  }
  if (contents.compaction) {
    decision.record.settings[std::string(kCompactionConfigKey) + contents.name] = contents.compaction;
  }
  for (const auto& supervisor : contents.supervisors) {
    decideChange(decision, PutSupervisor{supervisor});
  }
  importStreams(decision, contents);
}

void decideChange(Decision& decision, const AbandonImport& change) {
  if (isImportOpen(decision.catalog, change.version, decision.now)) {
    decision.record.garbage.push_back({folderOf(change.version), decision.now, std::nullopt, true});
  }
}

}  // namespace henge
