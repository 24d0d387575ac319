#include "storage/retention/garbage.hpp"

namespace henge {
namespace {

/// The first two parts of a key, which for a segment's are the folder of its version.
std::string folderOfKey(const std::string& key) {
  return key.substr(0, key.find('/', key.find('/') + 1));
}

void retireAttempt(Decision& decision, Version version, bool mayGrow) {
  if (version != Version{}) {
    decision.record.garbage.push_back({folderOf(version), decision.now, std::nullopt, mayGrow});
  }
}

void claimUploads(Decision& decision, const std::string& folder) {
  const auto unclaimed = decision.catalog.garbage.find(folder);
  if (unclaimed == decision.catalog.garbage.end()) {
    return;
  }
  if (unclaimed->second.since <= decision.now) {
    fail(ErrorKind::Conflict, "The upload took so long that its files were given up; send it again");
  }
  decision.record.droppedGarbage.push_back(folder);
}

void retireFilesOf(Decision& decision, const TaskEntry& task) {
  const auto before = decision.catalog.tasks.find(task.id);
  const bool hasEnded = task.state != TaskState::Running;
  if (before == decision.catalog.tasks.end()) {
    claimUploads(decision, task.uploads);
    return;
  }
  if (task.effect != TaskEffect::Kill && (hasEnded || task.attempt != before->second.attempt)) {
    // Only success shows that every peon has finished.
    retireAttempt(decision, before->second.attempt, task.state != TaskState::Succeeded);
  }
  if (hasEnded && !task.uploads.empty()) {
    decision.record.garbage.push_back({task.uploads, decision.now});
  }
}

/// Clearing a folder leaves a retired segment's file alone, since that has a grace period of its own.
void keepNamedFiles(Sweep& sweep, const Catalog& catalog) {
  const auto keep = [&](const std::string& key) {
    if (const auto folder = sweep.folders.find(folderOfKey(key)); folder != sweep.folders.end()) {
      folder->second.insert(key);
    }
  };
  for (const auto* segments : {&catalog.segments, &catalog.unused}) {
    for (const auto& [id, segment] : *segments) {
      keep(segment.file.key);
    }
  }
  for (const auto& [key, attachment] : catalog.attachments) {
    keep(key);
  }
  for (const auto& [path, garbage] : catalog.garbage) {
    if (garbage.segment) {
      keep(path);
    }
  }
}

}  // namespace

void retireFiles(Decision& decision) {
  for (const auto& segment : decision.record.segments) {
    if (segment.visible().empty()) {
      decision.record.garbage.push_back({segment.file.key, decision.now, segment.file.id});
    }
  }
  for (const auto& key : decision.record.droppedAttachments) {
    decision.record.garbage.push_back({key, decision.now, SegmentId()});
  }
  for (const auto& task : decision.record.tasks) {
    retireFilesOf(decision, task);
  }
  for (const auto& stream : decision.record.streams) {
    const auto before = decision.catalog.streams.find(stream.key);
    if (before != decision.catalog.streams.end() && before->second.epoch != stream.epoch) {
      retireAttempt(decision, before->second.epoch, true);
    }
  }
}

Sweep planSweep(const Catalog& catalog, Timestamp now, Millis grace) {
  const auto isBeingRead = [&](const SegmentId& segment) {
    // An id begins with its datasource. If it also begins with another's name, it is only kept for longer.
    const auto covers = [&](const auto& hold) {
      return now < hold.second.until && segment.value.starts_with(hold.second.datasource + '_');
    };
    return std::ranges::any_of(catalog.holds, covers) ||
           std::ranges::any_of(catalog.tasks,
                               [&](const auto& task) { return task.second.inputs.contains(segment); });
  };
  Sweep sweep;
  for (const auto& [path, garbage] : catalog.garbage) {
    if (now < garbage.since + grace || (garbage.segment && isBeingRead(*garbage.segment))) {
      continue;
    }
    if (garbage.segment) {
      sweep.files.push_back(path);
      sweep.emptiedFolders.insert(folderOfKey(path));
    } else {
      sweep.folders.try_emplace(path);
    }
    if (!garbage.mayGrow || now >= garbage.since + grace + kLateWriterWatch) {
      sweep.finished.push_back(path);
    }
  }
  if (!sweep.folders.empty()) {
    keepNamedFiles(sweep, catalog);
  }
  // A stream's peon may be about to write to its folder.
  for (const auto& [key, stream] : catalog.streams) {
    if (catalog.supervisors.contains(key.supervisor)) {
      sweep.emptiedFolders.erase(folderOf(stream.epoch));
    }
  }
  return sweep;
}

Swept runSweep(const Sweep& sweep, DeepStorage& storage, const std::stop_token& cancellation) {
  Swept swept;
  std::set<std::string> failed;
  const auto deleteOrNote = [&](const std::string& path, const auto& deletion) {
    if (cancellation.stop_requested()) {
      fail(ErrorKind::Cancelled, "The sweep was stopped");
    }
    if (const auto deleted = attempt(deletion); !deleted.ok()) {
      failed.insert(path);
      swept.problem = swept.problem.value_or(deleted.error().what());
    }
  };
  for (const auto& file : sweep.files) {
    deleteOrNote(file, [&] { storage.remove(file); });
  }
  for (const auto& folder : sweep.folders) {
    deleteOrNote(folder.first, [&] { storage.clear(folder.first, folder.second); });
  }
  for (const auto& folder : sweep.emptiedFolders) {
    deleteOrNote(folder, [&] { storage.remove(folder); });
  }
  std::ranges::copy_if(sweep.finished, std::back_inserter(swept.finished),
                       [&](const std::string& path) { return !failed.contains(path); });
  return swept;
}

}  // namespace henge
