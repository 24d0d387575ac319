// Applies a transformSpec. Events are held until there are enough to evaluate as columns, and then given back
// in their order with the transforms' values in their fields. Not thread-safe.
#pragma once

#include <memory_resource>

#include "base/memory_budget.hpp"
#include "ingest/parse/column_scalars.hpp"
#include "ingest/parse/event_fields.hpp"
#include "ingest/parse/spelled_fields.hpp"
#include "query/filter/filter.hpp"

namespace henge {

class Transformer {
 public:
  /// Each field that the schema lists already has its columns. `fields` must outlive this.
  Transformer(TransformSpec spec, EventFields& fields);

  /// Copies the event.
  void hold(const ParsedEvent& event);
  [[nodiscard]] bool isFull() const;

  /// Overwrites the fields' values, and gives the bytes that were computed. Throws ResourceLimit for too
  /// many.
  std::size_t release(const std::function<void(const ParsedEvent&)>& visit);

 private:
  using Rows = SpelledFields::Rows;

  /// A field's or a transform's value in one event.
  struct Cell {
    std::span<const Scalar> values{};
    /// Why an expression cannot read it.
    std::string_view problem{};
  };
  using Cells = std::vector<Cell>;

  struct HeldField {
    KnownField* field;
    std::span<const Scalar> values;
    bool isNested;
  };

  struct HeldEvent {
    ParsedEvent event;
    /// Its part of heldFields_.
    Range fields;
  };

  struct Output {
    KnownField* field;
    Expr expr;
    /// As in Druid, a transform gives a discovered dimension a value only in events that have its field.
    bool isListed;
    /// The filter or the time depends on it. The others are computed only for the events that pass.
    bool decides;
    Cells cells{};
  };

  /// The columns that some expressions read.
  struct Inputs {
    SpelledFields columns;
    std::map<std::string, const Cells*> cells;

    void add(const std::string& name, const Cells& itsCells, bool hasBooleansAsLongs);
  };

  void addInput(const std::string& name);
  std::string_view keep(std::string_view text);
  std::span<const Scalar> keep(std::span<const Scalar> values);

  [[nodiscard]] Buffer<std::uint32_t> keptRows() const;
  [[nodiscard]] ColumnPtr times() const;
  void evaluate(const Expr& expr, const Inputs& inputs, Rows rows, const SpelledFields::Evaluate& onAlike,
                const std::function<void(std::uint32_t row, std::string_view problem)>& onFailure,
                const SpelledFields::OnFailure& onNoNumber = nullptr);
  void compute(bool deciding, const Inputs& inputs);
  void reject(std::uint32_t row, std::string_view problem);
  void applyTime(const Output& output);
  void applyFilter();
  void fillFields(std::size_t row, std::vector<KnownField*>& fields);

  EventFields& fields_;
  std::vector<Output> outputs_;
  std::optional<Expr> filter_;
  Condition condition_;
  ColumnNames transformsRead_;

  std::pmr::monotonic_buffer_resource arena_;
  std::size_t heldBytes_ = 0;
  std::vector<HeldEvent> events_;
  std::vector<HeldField> heldFields_;
  boost::unordered_flat_map<const KnownField*, Cells> inputs_;
  /// Its own, so that whether an event fails does not depend on other work.
  MemoryBudget scratch_;
  std::vector<ColumnScalars> results_;
  std::size_t resultBytes_ = 0;
};

}  // namespace henge
