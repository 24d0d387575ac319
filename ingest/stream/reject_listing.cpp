#include "ingest/stream/reject_listing.hpp"

#include "ingest/stream/reject_files.hpp"
#include "storage/changes/rejects.hpp"

namespace henge {

std::uint64_t countMatching(const RejectCounts& counts, ReasonFilter filter) {
  std::uint64_t total = 0;
  for (const auto& [reason, count] : counts) {
    total += matches(filter, reason) ? count : 0;
  }
  return total;
}

void keepUnpublished(std::vector<LiveRejects>& leaders, const SupervisorState& state) {
  std::vector<LiveRejects> current;
  for (const auto& stream : state.streams) {
    const auto leader = std::ranges::find_if(leaders, [&](const LiveRejects& live) {
      return live.stream == stream.key && live.epoch == stream.epoch;
    });
    if (leader != leaders.end()) {
      auto& generations = current.emplace_back(std::move(*leader)).byGeneration;
      generations.erase(generations.begin(), generations.lower_bound(stream.generation));
    } else if (stream.log) {
      fail(ErrorKind::Unavailable,
           "No peon has the latest pushes of supervisor [{}] ready; its status says why",
           stream.key.supervisor.value);
    }
  }
  leaders = std::move(current);
}

RejectListing::RejectListing(const SupervisorState& state, std::vector<LiveRejects> leaders)
    : files_(rejectFilesAmong(state.attachments)) {
  keepUnpublished(leaders, state);
  for (auto& leader : leaders) {
    for (auto& [generation, rejects] : leader.byGeneration) {
      live_.splice(live_.end(), rejects.messages);
      bytes_ += rejects.bytes;
      letGo_ += rejects.letGo;
    }
  }
  live_.sort([](const auto& one, const auto& other) { return one.arrived < other.arrived; });
  if (!live_.empty()) {
    const auto maxBytes = leaders.front().maxBytes;
    for (const auto& file : takeSurplus(files_, maxBytes - std::min(maxBytes, bytes_))) {
      letGo_ += file.items;
    }
  }
  counts_ = countRejects(live_);
  for (const auto& file : files_) {
    bytes_ += file.bytes;
    for (const auto& [reason, count] : file.reasons) {
      counts_[reason] += count;
    }
  }
  for (const auto& stream : state.streams) {
    letGo_ += stream.rejectsLetGo;
  }
}

void RejectListing::visit(RejectPage page, DeepStorage& storage, const Visitor& visitor) const {
  const auto visitSome = [&](const RejectedMessages& messages) {
    for (const auto& message : messages) {
      for (const auto& event : message.events) {
        if (page.limit == 0 || !matches(page.reason, event.reason)) {
          continue;
        }
        if (page.offset > 0) {
          --page.offset;
        } else {
          --page.limit;
          visitor(message, event);
        }
      }
    }
  };
  for (const auto& file : files_) {
    if (const auto count = countMatching(file.reasons, page.reason); count <= page.offset) {
      page.offset -= count;
    } else if (page.limit > 0) {
      visitSome(loadRejects(file, storage));
    }
  }
  visitSome(live_);
}

}  // namespace henge
