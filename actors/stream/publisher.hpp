// Turns a leader's sealed generations into segments, one after the other, and commits each with its offsets.
// What fails is tried again, and the rows stay queryable meanwhile.
#pragma once

#include "actors/stream/replica.hpp"
#include "ingest/build/segment_upload.hpp"

namespace henge {

class Publisher {
 public:
  /// `published` is called after each commit.
  Publisher(const PeonSetting& setting, const Replica& replica, const StreamEntry& stream,
            std::function<void()> published);

  /// Does nothing if it is at work, or there is none.
  void publish();

  [[nodiscard]] const Generation& firstUnpublished() const { return *replica_.generations().find(next_); }
  /// Whether waiting is likely to see a generation through.
  [[nodiscard]] bool isMakingHeadway() const { return isAtWork_ && !problem_; }

  void describe(StreamProgress& progress) const;

 private:
  void commit(AppendGeneration change);

  const PeonSetting& setting_;
  const Replica& replica_;
  std::uint64_t next_;
  std::vector<LostRange> lost_;
  std::function<void()> published_;
  std::shared_ptr<SegmentNumbering> numbering_;
  /// How many of the numbering's files were taken up to the last commit that was sent.
  std::uint32_t filesOffered_ = 0;
  bool isAtWork_ = false;
  std::optional<std::string> problem_;
};

}  // namespace henge
