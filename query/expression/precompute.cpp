#include "query/expression/precompute.hpp"

#include <ranges>

#include "query/expression/batch_charge.hpp"
#include "query/expression/limits.hpp"
#include "query/expression/work_scope.hpp"
#include "segment/vector_loop.hpp"

namespace henge::expression {
namespace {

class Tabulated final : public Node {
 public:
  Tabulated(const NodePtr& original, Evaluated table)
      : Node(table.values->shape(), {original}, table.values->dictionary()),
        original_(table.failed.empty() ? nullptr : original),
        table_(std::move(table)) {
    for (const auto* source : sources()) {
      owned_.push_back(source->shared_from_this());
    }
  }

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    auto ids = frame.read(*sources().back()).values.ids;
    for (const auto* source : sources() | std::views::reverse | std::views::drop(1)) {
      kernels::vectorLoop(ids.size(), [places = ids.data(), radix = source->dictionary()->size(),
                                       digits = frame.read(*source).values.ids.data()](std::size_t at) {
        places[at] = (places[at] * radix) + digits[at];
      });
    }
    if (original_) {
      raiseFailures(frame, ids);
    }
    return {table_.values->take(ids), dictionary()};
  }

  [[nodiscard]] bool isLeaf() const override { return true; }
  [[nodiscard]] bool isTotal() const override {
    return !original_ && std::ranges::all_of(owned_, &Node::isTotal);
  }

  [[nodiscard]] std::optional<PerEntry> perEntry() const override {
    return original_ || sources().size() > 1 ? std::nullopt
                                             : std::optional(PerEntry{sources()[0], table_.values});
  }

 private:
  /// Failing again spares keeping a message for each entry.
  void raiseFailures(Frame& frame, std::span<const std::uint32_t> ids) const {
    Buffer<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < ids.size(); ++row) {
      if (table_.failed[ids[row] / kBlockRows].test(ids[row] % kBlockRows)) {
        rows.push_back(row);
      }
    }
    if (!rows.empty()) {
      frame.evaluate(*original_, rows);
    }
  }

  /// Keeps the sources alive.
  std::vector<NodePtr> owned_;
  NodePtr original_;
  Evaluated table_;
};

void internValues(Batch& batch, DictionaryBuilder& distinct) {
  auto& ids = batch.values.ids;
  Buffer<std::uint32_t> known(batch.dictionary->size() <= ids.size() ? batch.dictionary->size() : 0, kNullId);
  for (auto& id : ids) {
    auto uncached = kNullId;
    auto& interned = known.empty() ? uncached : known[id];
    if (interned == kNullId && id != kNullId) {
      interned = distinct.intern((*batch.dictionary)[id]);
    }
    id = interned;
  }
  if (distinct.snapshot()->heapBytes() > kMaxDictionaryBytes) {
    fail(ErrorKind::ResourceLimit, "The distinct values of an expression exceed {} MiB in one segment",
         kMaxDictionaryBytes / kMiB);
  }
}

void giveEntries(Frame& frame, const Selection& combinations, std::span<const Variable* const> sources) {
  auto rest = sequence(combinations.count(), combinations.firstRow());
  for (const auto* source : sources) {
    Vector entries{.type = source->type(), .ids = rest};
    for (std::size_t at = 0; source != sources.back() && at < rest.size(); ++at) {
      entries.ids[at] %= source->dictionary()->size();
      rest[at] /= source->dictionary()->size();
    }
    frame.give(*source, {std::move(entries), source->dictionary()});
  }
}

/// How many rows a table of the node's values would have. Null if it would not pay.
std::optional<std::size_t> tableSizeFor(const Node& node) {
  // Most combinations may never occur, so their table has to be small beside the rows, and in bytes.
  constexpr std::size_t kLeastRowsPerCombination = 32;
  constexpr std::size_t kMostCombinedBytes = kMiB;
  std::size_t combinations = 1;
  std::size_t bytesEach = 0;
  for (const auto* source : node.sources()) {
    const auto& dictionary = source->dictionary();
    // Aggregators' states hardly repeat, so a table of them would save nothing.
    if (!dictionary || source->shape().multiValue || source->type() == ValueType::State) {
      return std::nullopt;
    }
    combinations *= dictionary->size();
    bytesEach += dictionary->heapBytes() / dictionary->size();
    const bool isSmall = source->column() &&
                         combinations <= source->column()->rows() / kLeastRowsPerCombination &&
                         combinations * bytesEach <= kMostCombinedBytes;
    if (node.sources().size() > 1 && (node.isTotal() || !isSmall)) {
      return std::nullopt;
    }
  }
  return combinations;
}

}  // namespace

Evaluated evaluateAll(const Node& node, std::size_t rows, std::span<const Variable* const> entriesOf) {
  const bool interns = !isNumeric(node.type()) && !node.dictionary();
  Vector values{.type = node.type()};
  DictionaryBuilder distinct;
  std::vector<RowMask> failed;
  auto memory = WorkScope::reserve();
  for (std::uint32_t block = 0; block < blocksFor(rows); ++block) {
    WorkScope::throwIfStopped();
    const Selection selection(block, rows);
    RowMask failedHere;
    Frame frame(selection, &failedHere);
    giveEntries(frame, selection, entriesOf);
    auto batch = node.evaluate(frame);
    if (interns) {
      internValues(batch, distinct);
    }
    values.append(batch.values);
    if (memory) {
      memory->resize(values.heapBytes() + distinct.snapshot()->heapBytes());
    }
    if (failedHere.count() > 0) {
      failed.resize(blocksFor(rows));
      failed[block] = failedHere;
    }
  }
  // The texts outlive the node and the column, in the rows that are made of them.
  auto dictionary = interns ? distinct.snapshot() : node.dictionary();
  if (interns && dictionary->heapBytes() > kMiB) {
    dictionary = keepingCharged(std::move(dictionary), memory);
  }
  return {makeColumn(std::move(values), std::move(dictionary)), std::move(failed), std::move(memory)};
}

NodePtr precompute(NodePtr node) {
  if (node->isLeaf()) {
    return node;
  }
  if (node->sources().empty()) {
    const auto [one, failed, memory] = evaluateAll(*node, 1);
    return failed.empty() && !node->shape().multiValue
               ? constantNode(Batch::of(*one).valueAt(0), node->type())
               : node;
  }
  const auto rows = tableSizeFor(*node);
  if (!rows) {
    return node;
  }
  auto table = evaluateAll(*node, *rows, node->sources());
  return std::make_shared<const Tabulated>(node, std::move(table));
}

}  // namespace henge::expression
