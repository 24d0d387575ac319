#include "actors/broker/scatter.hpp"

#include "query/plan/distribute.hpp"

namespace henge {
namespace {

Intervals intervalsToRead(const Scan& scan, const SegmentIndex& segments) {
  return scan.recent ? intersect(scan.intervals, {{segments.latest() - *scan.recent, kEternity.end}})
                     : scan.intervals;
}

class ScatterBuilder {
 public:
  ScatterBuilder(const IndexedView& view, const ChoiceTerms& terms) : view_(view), terms_(terms) {}

  /// Adds a scan, with what the view has for it.
  void addScan(const Scan& scan) {
    const auto firstTarget = work_.targets.size();
    FoundSegments segments;
    std::vector<SegmentRead> reads;
    for (const auto& name : scan.datasources) {
      const auto* index = view_.segmentsOf(name);
      if (index == nullptr) {
        continue;
      }
      for (const auto* segment : index->overlapping(intervalsToRead(scan, *index))) {
        segments.push_back(segment);
        reads.push_back({segment->id, segment->visible, addOrigin(segment->id.value)});
        noteInput(*segment);
      }
      for (const auto& stream : view_.cluster().datasources.at(name).streams) {
        addStream(stream);
      }
    }
    addSegments(segments, std::move(reads));
    // Live rows come last, as they do in stored order.
    std::stable_partition(work_.targets.begin() + firstTarget, work_.targets.end(),
                          [](const Scatter::Target& target) { return !target.stream; });
    endScan();
  }

  /// `reads` has one for each segment.
  void addSegments(const FoundSegments& segments, std::vector<SegmentRead> reads) {
    const auto holders = chooseHolders(segments, view_.tiers(), terms_);
    std::unordered_map<const void*, std::size_t> places;
    for (std::size_t at = 0; at < segments.size(); ++at) {
      if (holders[at] == nullptr) {
        noteMissing(*segments[at]);
        continue;
      }
      const auto& server = holders[at]->server;
      const auto [place, isNew] = places.try_emplace(server.address.get(), work_.targets.size());
      auto& target = isNew ? work_.targets.emplace_back(Scatter::Target{server, {}, exchange(), {}, true})
                           : work_.targets[place->second];
      target.fragment.segments.push_back(std::move(reads[at]));
      target.isReplicated = target.isReplicated && segments[at]->holders.size() > 1;
    }
  }

  void endScan() {
    servers_.push_back(std::ranges::count(work_.targets, exchange(), &Scatter::Target::exchange));
  }

  /// `lookupsOf` gives those that a plan names.
  Scatter finish(const Plan& plan, const std::function<NamedLookups(const Plan&)>& lookupsOf) {
    work_.lookups = lookupsOf(plan);
    if (!missing_.empty()) {
      work_.gap = {GapKind::Segments, missingSegmentsError(missing_, view_.tiers())};
    }
    if (work_.gap) {
      return {.gap = std::move(work_.gap)};
    }
    auto distributed = distribute(plan, servers_);
    if (hasLiveRows_ && joinLocalServers(distributed.fragments)) {
      distributed = distribute(plan, servers_);
    }
    auto& [fragments, remainder] = distributed;
    std::vector<NamedLookups> lookups;
    std::ranges::transform(fragments, std::back_inserter(lookups), lookupsOf);
    for (auto& target : work_.targets) {
      target.fragment.plan = fragments[target.exchange];
      target.fragment.lease.lookups = lookups[target.exchange];
    }
    work_.remainder = std::move(remainder);
    if (!inputs_.bytes().empty() && !hasLiveRows_) {
      codec::write(inputs_, digestOf(work_.lookups));
      work_.inputs = digestOf(inputs_.bytes());
    }
    return std::move(work_);
  }

 private:
  [[nodiscard]] std::uint32_t exchange() const { return static_cast<std::uint32_t>(servers_.size()); }

  /// Where a scan's servers are all in this process, has the historical aggregate the live rows too, which
  /// spares merging the groups by their values. Not after a failure, so that the next one names its server.
  bool joinLocalServers(std::span<const Plan> fragments) {
    if (terms_.usesSegmentCache || !terms_.shunned.empty()) {
      return false;
    }
    const auto isLocal = [&](const Scatter::Target& target) { return terms_.isLocal(target.server.address); };
    const auto targetsBefore = work_.targets.size();
    for (std::uint32_t scan = 0; scan < servers_.size(); ++scan) {
      const auto targets = std::ranges::equal_range(work_.targets, scan, {}, &Scatter::Target::exchange);
      if (fragments[scan].as<Aggregate>() == nullptr || targets.size() < 2 || targets[0].stream ||
          !targets[1].stream || !std::ranges::all_of(targets, isLocal)) {
        continue;
      }
      for (const auto& peon : targets.next()) {
        targets[0].fragment.borrowed.push_back(
            {peon.stream.value().peon.as<LenderProtocol>(), peon.fragment.live.value()});
      }
      work_.targets.erase(targets.begin() + 1, targets.end());
      servers_[scan] = 1;
    }
    return work_.targets.size() < targetsBefore;
  }

  std::uint32_t addOrigin(std::string name) {
    work_.origins.push_back(std::move(name));
    return static_cast<std::uint32_t>(work_.origins.size() - 1);
  }

  void noteInput(const ServedSegment& segment) {
    codec::write(inputs_, exchange());
    codec::write(inputs_, segment.id);
    codec::write(inputs_, segment.checksum);
    codec::write(inputs_, segment.visible);
  }

  void noteMissing(const ServedSegment& segment) {
    if (noted_.insert(&segment).second) {
      missing_.push_back(&segment);
    }
  }

  void addStream(const LiveStream& stream) {
    hasLiveRows_ = true;
    const auto peon = stream.peon.as<DataNodeProtocol>();
    if (peon && terms_.canReach(peon)) {
      const LiveRead live{stream.firstGeneration, addOrigin(liveSegmentId(stream.key))};
      work_.targets.push_back({peon, {.live = live}, exchange(), stream});
    } else if (!work_.gap || !stream.hasStandby) {
      work_.gap = {gapKindOf(stream), leaderlessError(stream)};
    }
  }

  const IndexedView& view_;
  const ChoiceTerms& terms_;
  Scatter work_;
  /// How many each scan has.
  std::vector<std::size_t> servers_;
  ByteWriter inputs_;
  bool hasLiveRows_ = false;
  /// Each once, though several scans may read it.
  FoundSegments missing_;
  std::set<const ServedSegment*> noted_;
};

/// Those of the view that are among `reads`, and others of the same times.
std::map<SegmentId, const ServedSegment*> segmentsAround(const std::vector<SegmentRead>& reads,
                                                         const Scan& scan, const IndexedView& view) {
  std::vector<Interval> times;
  for (const auto& read : reads) {
    std::ranges::copy(read.visible, std::back_inserter(times));
  }
  const auto intervals = condense(std::move(times));
  std::map<SegmentId, const ServedSegment*> found;
  for (const auto& name : scan.datasources) {
    const auto* index = view.segmentsOf(name);
    for (const auto* segment : index != nullptr ? index->overlapping(intervals) : FoundSegments()) {
      found.emplace(segment->id, segment);
    }
  }
  return found;
}

}  // namespace

std::string Scatter::Target::holds() const {
  const auto idAt = [&](std::size_t at) -> const SegmentId& { return fragment.segments[at].segment; };
  return stream ? fmt::format("the live rows of supervisor [{}]", stream->key.supervisor.value)
                : nameSegments(fragment.segments.size(), idAt) +
                      (fragment.borrowed.empty() ? "" : " and live rows");
}

void checkRepeatedReads(const Plan& plan, const IndexedView& view, std::size_t memoryBytes) {
  constexpr std::size_t kAlwaysAllowed = 100'000;
  constexpr std::size_t kMemoryPerRead = 4 * kKiB;
  const auto most = std::max(kAlwaysAllowed, memoryBytes / kMemoryPerRead);
  std::set<std::string_view> named;
  std::size_t repeated = 0;
  for (const auto* scan : scansOf(plan)) {
    for (const auto& name : scan->datasources) {
      const auto* index = view.segmentsOf(name);
      if (index != nullptr && !named.insert(name).second) {
        repeated += index->overlapping(intervalsToRead(*scan, *index)).size();
      }
      if (repeated > most) {
        fail(ErrorKind::ResourceLimit,
             "The query names tables such as [{}] so often that it reads segments again more than the limit "
             "of {} times; name them less often, or narrow their times",
             excerpt(name), most);
      }
    }
  }
}

Scatter scatter(const Plan& plan, const IndexedView& view, const ChoiceTerms& terms) {
  ScatterBuilder builder(view, terms);
  for (const auto* scan : scansOf(plan)) {
    builder.addScan(*scan);
  }
  return builder.finish(plan, [&](const Plan& part) { return lookupsNamedBy(part, view.cluster().lookups); });
}

Scatter scatterAgain(const Scatter::Target& lost, const IndexedView& view, const ChoiceTerms& terms) {
  const auto& fragment = lost.fragment;
  const auto known = segmentsAround(fragment.segments, *scansOf(fragment.plan).at(0), view);
  FoundSegments segments;
  for (const auto& read : fragment.segments) {
    const auto found = known.find(read.segment);
    if (found == known.end()) {
      const auto message = fmt::format(
          "Segment [{}] has been replaced or dropped since the query began, and its server is lost",
          read.segment.value);
      return {.gap = Gap{GapKind::Segments, {ErrorKind::Unavailable, message}}};
    }
    segments.push_back(found->second);
  }
  ScatterBuilder builder(view, terms);
  builder.addSegments(segments, fragment.segments);
  builder.endScan();
  return builder.finish(fragment.plan, [&](const Plan& /*part*/) { return fragment.lease.lookups; });
}

}  // namespace henge
