#include "query/engine/execution.hpp"

#include "query/engine/leading_rows.hpp"
#include "query/engine/merge_streams.hpp"
#include "query/engine/operators.hpp"
#include "query/engine/scan.hpp"
#include "query/expression/work_scope.hpp"
#include "query/order/held_bytes.hpp"

namespace henge {
namespace {

/// What a column costs in memory however few its rows.
constexpr std::size_t kColumnOverheadBytes = 256;

}  // namespace

class Execution::InboxReader final : public Operator {
 public:
  InboxReader(Inbox& inbox, QueryState& state) : inbox_(inbox), state_(state) {}

  Pulled next() override {
    state_.extent = hull(state_.extent, inbox_.extent);
    if (inbox_.rows.empty()) {
      return inbox_.closed ? Pulled(Finished{}) : Starved{};
    }
    auto first = std::move(inbox_.rows.front());
    inbox_.rows.pop_front();
    return first;
  }

 private:
  Inbox& inbox_;
  QueryState& state_;
};

Execution::Execution(Plan plan, QueryState state, std::vector<SourceTable> sources,
                     const std::vector<std::uint32_t>& senders)
    : plan_(std::move(plan)),
      sources_(std::move(sources)),
      states_{std::move(state)},
      inboxes_(senders.size()) {
  noteLeaders(plan_);
  for (std::size_t sender = 0; sender < senders.size(); ++sender) {
    inboxes_[sender].exchange = senders[sender];
  }
}

bool Execution::wantsFrom(std::size_t sender) const {
  return inboxes_[sender].rows.empty() && !inboxes_[sender].closed;
}

void Execution::receive(std::size_t sender, Chunk chunk) {
  std::ranges::move(chunk.rows, std::back_inserter(inboxes_[sender].rows));
  inboxes_[sender].closed = chunk.last;
  inboxes_[sender].extent = chunk.extent;
}

Chunk Execution::nextChunk() {
  auto& state = states_.front();
  const expression::WorkScope scope(state.context);
  if (!root_) {
    std::erase_if(sources_, [](const SourceTable& source) { return source.table->rows == 0; });
    std::ranges::stable_sort(sources_, {}, &SourceTable::origin);
    root_ = build(plan_, state);
  }
  Chunk chunk;
  for (std::size_t bytes = 0; bytes < kChunkBytes;) {
    state.context.throwIfStopped();
    auto pulled = root_->next();
    auto* rows = std::get_if<Rows>(&pulled);
    if (rows == nullptr) {
      chunk.last = std::holds_alternative<Finished>(pulled);
      break;
    }
    bytes += bytesToHold(rows->table) + ((rows->table.columns.size() + 1) * kColumnOverheadBytes);
    chunk.rows.push_back(std::move(*rows));
  }
  chunk.extent = state.extent;
  return chunk;
}

OperatorPtr Execution::build(const Plan& plan, QueryState& state) {
  if (auto inPlace = buildInPlace(plan, state)) {
    return inPlace;
  }
  return std::visit(
      Overloaded{
          [&](const Scan& scan) {
            state.extent = extentOf(sources_);
            return makeScan(scan, sources_, state.context);
          },
          [&](const Exchange& exchange) { return buildExchange(exchange, state); },
          [&](const Values& step) { return makeOperator(step); },
          [&](const ReadLookup& step) { return makeOperator(step); },
          [&](const Describe& step) { return makeOperator(step, sources_, state); },
          [&](const Within& step) { return makeOperator(step, buildBranch(plan.inputs.at(0)).root, state); },
          [&](const HashJoin& step) {
            return makeOperator(step, build(plan.inputs.at(0), state), buildBranch(plan.inputs.at(1)).root,
                                state);
          },
          [&](const UnionAll& step) {
            std::vector<Branch> inputs;
            std::ranges::transform(plan.inputs, std::back_inserter(inputs),
                                   [&](const Plan& input) { return buildBranch(input); });
            return makeOperator(step, std::move(inputs), state);
          },
          [&](const auto& step) { return makeOperator(step, build(plan.inputs.at(0), state), state); }},
      plan.step);
}

Branch Execution::buildBranch(const Plan& plan) {
  auto& state = states_.emplace_back(states_.front());
  state.extent.reset();
  return {build(plan, state), &state};
}

OperatorPtr Execution::buildExchange(const Exchange& exchange, QueryState& state) {
  std::vector<OperatorPtr> readers;
  for (auto& inbox : inboxes_) {
    if (inbox.exchange == exchange.number) {
      readers.push_back(std::make_unique<InboxReader>(inbox, state));
    }
  }
  return mergeStreams(std::move(readers), exchange.order);
}

OperatorPtr Execution::buildInPlace(const Plan& plan, QueryState& state) {
  const auto* scan = plan.inputs.empty() ? nullptr : plan.inputs[0].as<Scan>();
  const auto* aggregate = plan.as<Aggregate>();
  const auto* count = plan.as<CountValues>();
  if (scan == nullptr || scan->edgesOnly || (aggregate == nullptr && count == nullptr)) {
    return nullptr;
  }
  state.extent = extentOf(sources_);
  return aggregate != nullptr ? makeOperator(*aggregate, *scan, sources_, state)
                              : makeOperator(*count, *scan, sources_, state);
}

}  // namespace henge
