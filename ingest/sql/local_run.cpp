#include "ingest/sql/local_run.hpp"

#include "ingest/build/fetch_segment.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxExternalBlockBytes = 4 * kMiB;

/// The exchange that the plan reads a row at a time, without making more rows of it. Null if there is none.
const Exchange* externalUnder(const Plan& plan) {
  const bool isRowByRow =
      plan.as<Filter>() != nullptr || plan.as<Compute>() != nullptr || plan.as<Project>() != nullptr;
  return isRowByRow ? externalUnder(plan.inputs[0]) : plan.as<Exchange>();
}

std::size_t countExchanges(const Plan& plan) {
  std::size_t count = plan.as<Exchange>() != nullptr ? 1 : 0;
  for (const auto& input : plan.inputs) {
    count += countExchanges(input);
  }
  return count;
}

/// An execution reads one scan, so a plan with more is cut into several, which feed it as data nodes would.
class LocalRun {
 public:
  LocalRun(const LocalSources& sources, const QueryState& state, const IngestContext& context,
           std::size_t passes)
      : sources_(sources),
        state_(state),
        context_(context),
        blockBytes_(std::clamp(
            context.memoryShare() / 4 / context.work.executor.lanes() / std::max<std::size_t>(passes, 1),
            64 * kKiB, kMaxExternalBlockBytes)) {}

  ChunkReader start(Plan plan) {
    std::vector<ChunkReader> senders;
    cut(plan, scansOf(plan).size() > 1, senders);
    const auto scans = scansOf(plan);
    auto tables = scans.empty() ? std::vector<SourceTable>() : tablesOf(*scans[0]);
    const auto numbers = sequence(senders.size());
    const auto execution = std::make_shared<Execution>(std::move(plan), state_, std::move(tables),
                                                       std::vector(numbers.begin(), numbers.end()));
    return [execution, senders = std::move(senders)] {
      for (std::size_t sender = 0; sender < senders.size(); ++sender) {
        if (execution->wantsFrom(sender)) {
          execution->receive(sender, senders[sender]());
        }
      }
      return execution->nextChunk();
    };
  }

 private:
  void cut(Plan& plan, bool cutsScans, std::vector<ChunkReader>& senders) {
    const Exchange exchange{.number = static_cast<std::uint32_t>(senders.size())};
    if (const auto* external = externalUnder(plan)) {
      auto& input = sources_.externals[external->number];
      senders.push_back(
          input.read(std::exchange(plan, {exchange}), state_, context_, blockBytes_, sources_.count));
    } else if (cutsScans && scansOf(plan).size() == 1) {
      senders.push_back(start(std::exchange(plan, {exchange})));
    } else {
      for (auto& input : plan.inputs) {
        cut(input, cutsScans, senders);
      }
    }
  }

  std::vector<SourceTable> tablesOf(const Scan& scan) {
    std::vector<SourceTable> tables;
    for (const auto& datasource : scan.datasources) {
      for (const auto& segment : sources_.segments) {
        if (segment.datasource == datasource && !intersect(segment.visible(), scan.intervals).empty()) {
          tables.push_back(
              {open(segment.file), segment.visible(), static_cast<std::uint32_t>(tables.size()),
               std::make_shared<SegmentDescription>(SegmentDescription{segment.interval, segment.rollup})});
        }
      }
    }
    return tables;
  }

  const SharedTable& open(const SegmentFile& file) {
    const auto [opened, isNew] = opened_.try_emplace(file.id);
    if (isNew) {
      context_.work.throwIfStopped();
      opened->second = shareTable(fetchSegment(file, context_));
    }
    return opened->second;
  }

  const LocalSources& sources_;
  const QueryState& state_;
  const IngestContext& context_;
  std::size_t blockBytes_;
  std::map<SegmentId, SharedTable> opened_;
};

}  // namespace

ChunkReader runLocally(Plan plan, const LocalSources& sources, const QueryState& state,
                       const IngestContext& context) {
  LocalRun run(sources, state, context, countExchanges(plan));
  return run.start(std::move(plan));
}

}  // namespace henge
