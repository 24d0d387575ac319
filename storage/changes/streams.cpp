#include "storage/changes/streams.hpp"

#include "base/text.hpp"

namespace henge {
namespace {

StreamEntry& editStream(Decision& decision, const StreamKey& key, Version epoch) {
  const auto stream = decision.catalog.streams.find(key);
  if (stream == decision.catalog.streams.end() || stream->second.epoch != epoch) {
    fail(ErrorKind::Conflict, "Another peon has taken over from this one for supervisor [{}]",
         key.supervisor.value);
  }
  return decision.record.streams.emplace_back(stream->second);
}

}  // namespace

void decideChange(Decision& decision, const PutSupervisor& change) {
  decision.record.supervisors.push_back(change.supervisor);
}

void decideChange(Decision& decision, const EndSupervisor& change) {
  if (!decision.catalog.supervisors.contains(change.supervisor)) {
    fail(ErrorKind::NotFound, "There is no supervisor [{}]", excerpt(change.supervisor.value));
  }
  decision.record.endedSupervisors.push_back(change.supervisor);
}

void decideChange(Decision& decision, const BeginEpoch& change) {
  const auto known = decision.catalog.streams.find(change.stream);
  decision.record.streams.push_back(known == decision.catalog.streams.end() ? StreamEntry{change.stream}
                                                                            : known->second);
  decision.record.streams.back().epoch = decision.issueVersion();
}

void decideChange(Decision& decision, const AddPartitions& change) {
  auto& stream = editStream(decision, change.stream, change.epoch);
  stream.offsets.insert(change.starts.begin(), change.starts.end());
  stream.clusters.insert(change.clusters.begin(), change.clusters.end());
}

void decideChange(Decision& decision, const AppendGeneration& change) {
  auto& stream = editStream(decision, change.stream, change.epoch);
  const bool beganHere = std::ranges::all_of(change.to, [&](const auto& end) {
    return stream.offsets.contains(end.first) && change.from.contains(end.first) &&
           stream.offsets.at(end.first) == change.from.at(end.first);
  });
  if (!beganHere || stream.generation != change.generation) {
    fail(ErrorKind::Conflict, "The offsets of supervisor [{}] have moved", change.stream.supervisor.value);
  }
  for (const auto& [partition, offset] : change.to) {
    stream.offsets[partition] = offset;
  }
  decision.publish(change.segments, StreamOrigin{change.stream.supervisor, stream.generation++});
}

}  // namespace henge
