#include "query/engine/execution.hpp"

#include "query/engine/merge_streams.hpp"
#include "query/engine/operators.hpp"
#include "query/engine/scan.hpp"

namespace henge {
namespace {

/// What a column costs in memory however few its rows.
constexpr std::size_t kColumnOverheadBytes = 256;

class InboxReader final : public Operator {
 public:
  InboxReader(std::deque<Rows>& rows, const bool& closed) : rows_(rows), closed_(closed) {}

  Pulled next() override {
    if (rows_.empty()) {
      return closed_ ? Pulled(Finished{}) : Starved{};
    }
    auto first = std::move(rows_.front());
    rows_.pop_front();
    return first;
  }

 private:
  std::deque<Rows>& rows_;
  const bool& closed_;
};

}  // namespace

Execution::Execution(Plan plan, QueryState state, std::size_t senders)
    : plan_(std::move(plan)), state_(std::move(state)), inboxes_(senders) {}

bool Execution::wantsFrom(std::size_t sender) const {
  return inboxes_[sender].rows.empty() && !inboxes_[sender].closed;
}

void Execution::receive(std::size_t sender, Chunk chunk) {
  std::ranges::move(chunk.rows, std::back_inserter(inboxes_[sender].rows));
  inboxes_[sender].closed = chunk.last;
  state_.extent = hull(state_.extent, chunk.extent);
}

Chunk Execution::nextChunk() {
  if (!root_) {
    std::erase_if(state_.sources, [](const SourceTable& source) { return source.table.rows == 0; });
    std::ranges::stable_sort(state_.sources, {}, &SourceTable::origin);
    state_.extent = hull(state_.extent, extentOf(state_.sources));
    root_ = build(plan_);
  }
  Chunk chunk{.extent = state_.extent};
  for (std::size_t bytes = 0; bytes < kChunkBytes;) {
    state_.context.throwIfStopped();
    auto pulled = root_->next();
    auto* rows = std::get_if<Rows>(&pulled);
    if (rows == nullptr) {
      chunk.last = std::holds_alternative<Finished>(pulled);
      break;
    }
    bytes += rows->table.decodedBytes() + ((rows->table.columns.size() + 1) * kColumnOverheadBytes);
    chunk.rows.push_back(std::move(*rows));
  }
  return chunk;
}

OperatorPtr Execution::build(const Plan& plan) {
  const auto* scanned = plan.inputs.empty() ? nullptr : std::get_if<Scan>(&plan.inputs[0].step);
  if (const auto* aggregate = std::get_if<Aggregate>(&plan.step);
      aggregate != nullptr && scanned != nullptr && !scanned->edgesOnly) {
    return makeAggregatingScan(*aggregate, *scanned, state_);
  }
  return std::visit(
      Overloaded{[&](const Scan& scan) { return makeScan(scan, state_); },
                 [&](const Exchange& exchange) {
                   std::vector<OperatorPtr> readers;
                   readers.reserve(inboxes_.size());
                   for (auto& inbox : inboxes_) {
                     readers.push_back(std::make_unique<InboxReader>(inbox.rows, inbox.closed));
                   }
                   return mergeStreams(std::move(readers), exchange.order);
                 },
                 [&](const auto& step) { return makeOperator(step, build(plan.inputs.at(0)), state_); }},
      plan.step);
}

}  // namespace henge
