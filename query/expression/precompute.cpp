#include "query/expression/precompute.hpp"

#include "query/expression/limits.hpp"
#include "query/expression/work_scope.hpp"

namespace henge::expression {
namespace {

class Tabulated final : public Node {
 public:
  Tabulated(NodePtr original, const Variable& source, Evaluated table)
      : Node(table.values->shape(), {original}, table.values->dictionary()),
        source_(std::static_pointer_cast<const Variable>(source.shared_from_this())),
        original_(table.failed.empty() ? nullptr : std::move(original)),
        table_(std::move(table)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    const auto& ids = frame.read(*source_).values.ids;
    if (original_) {
      raiseFailures(frame, ids);
    }
    return {table_.values->take(ids), dictionary()};
  }

  [[nodiscard]] bool isLeaf() const override { return true; }
  [[nodiscard]] bool isTotal() const override { return !original_ && source_->isTotal(); }

  [[nodiscard]] std::optional<PerEntry> perEntry() const override {
    return original_ ? std::nullopt : std::optional(PerEntry{source_.get(), table_.values});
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

  VariablePtr source_;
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

}  // namespace

Evaluated evaluateAll(const Node& node, std::size_t rows, const Variable* entriesOf) {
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
    if (entriesOf != nullptr) {
      frame.give(*entriesOf,
                 {{.type = entriesOf->type(), .ids = sequence(selection.count(), selection.firstRow())},
                  entriesOf->dictionary()});
    }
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
  return {makeColumn(std::move(values), interns ? distinct.snapshot() : node.dictionary()), std::move(failed),
          std::move(memory)};
}

NodePtr precompute(NodePtr node) {
  if (node->isLeaf() || node->sources().size() > 1) {
    return node;
  }
  if (node->sources().empty()) {
    const auto [one, failed, memory] = evaluateAll(*node, 1);
    return failed.empty() && !node->shape().multiValue
               ? constantNode(Batch{one->readAll(), one->dictionary()}.valueAt(0), node->type())
               : node;
  }
  const auto& source = *node->sources()[0];
  // Aggregators' states hardly repeat, so a table of them would save nothing.
  if (!source.dictionary() || source.shape().multiValue || source.type() == ValueType::State) {
    return node;
  }
  auto table = evaluateAll(*node, source.dictionary()->size(), &source);
  return std::make_shared<const Tabulated>(std::move(node), source, std::move(table));
}

}  // namespace henge::expression
