// All that a supervisor keeps, published or not, and pages of it.
#pragma once

#include <functional>

#include "ingest/stream/rejects.hpp"
#include "storage/deep_storage.hpp"

namespace henge {

/// Null for all reasons.
using ReasonFilter = std::optional<RejectReason>;

inline bool matches(ReasonFilter filter, RejectReason reason) {
  return filter.value_or(reason) == reason;
}

std::uint64_t countMatching(const RejectCounts& counts, ReasonFilter filter);

struct RejectPage {
  ReasonFilter reason{};
  /// In events that match.
  std::uint64_t offset = 0;
  std::uint64_t limit = UINT64_MAX;
};

class RejectListing {
 public:
  using Visitor = std::function<void(const RejectedMessage& message, const RejectedEvent& event)>;

  /// The state must have been read after the leaders answered, so that what was published between is here
  /// once. The files that publishing the rest will push out count as gone already.
  RejectListing(const SupervisorState& state, std::vector<LiveRejects> leaders);

  [[nodiscard]] const RejectCounts& counts() const { return counts_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  [[nodiscard]] std::uint64_t letGo() const { return letGo_; }

  /// Oldest first. Blocks, but reads only the files that the page needs.
  void visit(RejectPage page, DeepStorage& storage, const Visitor& visitor) const;

 private:
  std::vector<Attachment> files_;
  RejectedMessages live_;
  RejectCounts counts_;
  std::uint64_t bytes_ = 0;
  std::uint64_t letGo_ = 0;
};

/// Leaves what the state does not have, and nothing of a leader that has been fenced. Throws Unavailable if
/// pushes await publishing that none of the leaders speaks for.
void keepUnpublished(std::vector<LiveRejects>& leaders, const SupervisorState& state);

}  // namespace henge
