// An expression bound to one table: a typed tree that is evaluated a batch of rows at a time. Nodes are
// immutable, so safe to share between threads; a frame belongs to one evaluation.
#pragma once

#include <list>

#include "base/error.hpp"
#include "query/expression/batch.hpp"
#include "segment/column.hpp"

namespace henge::expression {

class Frame;
class Node;
class Variable;
using NodePtr = std::shared_ptr<const Node>;
using VariablePtr = std::shared_ptr<const Variable>;

/// A node that depends on nothing but the dictionary ids of `source`.
struct PerEntry {
  const Variable* source = nullptr;
  /// Has a row for each id.
  ColumnPtr results;
};

class Node : public std::enable_shared_from_this<Node> {
 public:
  /// `parts` are the nodes that this one evaluates, and `bound` the variables that it gives them.
  Node(ColumnShape shape, const std::vector<NodePtr>& parts, DictionaryPtr dictionary = nullptr,
       std::span<const VariablePtr> bound = {});
  virtual ~Node() = default;

  [[nodiscard]] const ColumnShape& shape() const { return shape_; }
  [[nodiscard]] ValueType type() const { return shape_.type; }
  /// Set if every batch has this one dictionary, whose entries are distinct.
  [[nodiscard]] const DictionaryPtr& dictionary() const { return dictionary_; }
  /// The columns and the lambdas' variables that the node depends on.
  [[nodiscard]] const std::vector<const Variable*>& sources() const { return sources_; }

  [[nodiscard]] virtual Batch evaluate(Frame& frame) const = 0;

  /// Null unless the value is known and the same for all rows.
  [[nodiscard]] virtual const Value* constant() const { return nullptr; }
  /// The literal null and a missing column take whichever type suits the function.
  [[nodiscard]] virtual bool isUntyped() const { return false; }
  /// Whether evaluating only fetches values.
  [[nodiscard]] virtual bool isLeaf() const { return false; }
  /// Whether it is one loop or a few that fail for no row, so that it may run for rows that do not need it.
  [[nodiscard]] virtual bool isTotal() const { return false; }
  [[nodiscard]] virtual std::optional<PerEntry> perEntry() const { return std::nullopt; }

 protected:
  void addSource(const Variable* source) { sources_.push_back(source); }

 private:
  ColumnShape shape_;
  DictionaryPtr dictionary_;
  std::vector<const Variable*> sources_;
};

/// A column of the table or, without one, a value that a frame is given.
class Variable final : public Node {
 public:
  explicit Variable(ColumnShape shape, DictionaryPtr dictionary = nullptr, ColumnPtr column = nullptr);

  static VariablePtr of(const ColumnPtr& column);
  /// Stands for one value of `values` at a time.
  static VariablePtr over(const Node& values);

  [[nodiscard]] const ColumnPtr& column() const { return column_; }
  [[nodiscard]] Batch evaluate(Frame& frame) const override;
  [[nodiscard]] bool isLeaf() const override { return true; }
  [[nodiscard]] bool isTotal() const override;

 private:
  ColumnPtr column_;
};

/// The rows that a node is evaluated for. A branch or a lambda's body gets an inner frame of only the rows
/// that reach it, so that the others cannot fail there.
class Frame {
 public:
  /// With `failed`, rows that fail are marked there, by their place among the selected, instead of throwing.
  explicit Frame(const Selection& selection, RowMask* failed = nullptr)
      : rows_(selection.count()), selection_(&selection), failed_(failed) {}
  /// `outerRows` may repeat, and must outlive the frame.
  Frame(Frame& outer, std::span<const std::uint32_t> outerRows)
      : rows_(outerRows.size()), outer_(&outer), root_(outer.root_), outerRows_(outerRows) {}
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  [[nodiscard]] std::size_t rows() const { return rows_; }

  void give(const Variable& variable, Batch values) { known_.emplace_front(&variable, std::move(values)); }
  const Batch& read(const Variable& variable);
  /// Evaluates `node` for some of the rows, which ascend.
  Batch evaluate(const Node& node, std::span<const std::uint32_t> rows);

  /// If this returns, any value will do for the row.
  void reject(std::size_t row, const Error& error);

  // These throw ResourceLimit once a block has had more than its share.
  void countBytes(std::size_t bytes);
  void countElements(std::size_t elements);

 private:
  std::size_t rows_;
  Frame* outer_ = nullptr;
  Frame* root_ = this;
  std::span<const std::uint32_t> outerRows_;
  std::list<std::pair<const Variable*, Batch>> known_;

  // Only in the outermost frame.
  const Selection* selection_ = nullptr;
  RowMask* failed_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t elements_ = 0;
};

/// `value` is null or of that type.
NodePtr constantNode(Value value, ValueType type);
NodePtr untypedNull();

}  // namespace henge::expression
