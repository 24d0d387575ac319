#include "query/engine/operators.hpp"
#include "query/engine/window/window_functions.hpp"
#include "query/order/concatenate.hpp"
#include "query/order/held_bytes.hpp"

namespace henge {
namespace {

/// Computes together all the partitions that end in one table of its input.
class WindowOperator final : public Operator {
 public:
  WindowOperator(const Window& step, OperatorPtr input, const WorkContext& context)
      : step_(step),
        input_(std::move(input)),
        context_(context),
        heldMemory_(context.memory, kPurpose),
        outputMemory_(context.memory, kPurpose) {}

  Pulled next() override {
    while (given_ == output_.rows) {
      output_ = {};
      given_ = 0;
      outputMemory_.resize(0);
      if (!input_) {
        return Finished{};
      }
      context_.throwIfStopped();
      auto pulled = input_->next();
      if (const auto* rows = std::get_if<Rows>(&pulled)) {
        consume(rows->table);
      } else if (std::holds_alternative<Starved>(pulled)) {
        return pulled;
      } else {
        input_.reset();
        computeHeld();
      }
    }
    const auto count = std::min(kRowsPerTable, output_.rows - given_);
    return Rows{sliceTable(output_, std::exchange(given_, given_ + count), count)};
  }

 private:
  static constexpr std::string_view kPurpose = "A window's partition";
  static constexpr std::size_t kRowsPerTable = 8 * std::size_t{kBlockRows};

  void consume(const Table& table) {
    const auto lastStart = runsOf(table, step_.partitionBy).back().begin;
    if (lastStart > 0) {
      hold(sliceTable(table, 0, lastStart));
    }
    if (lastStart > 0 || !continuesHeld(table)) {
      computeHeld();
    }
    hold(sliceTable(table, lastStart, table.rows - lastStart));
  }

  [[nodiscard]] bool continuesHeld(const Table& table) const {
    if (held_.empty()) {
      return false;
    }
    const std::array sides{sliceTable(held_.back(), 0, 1), sliceTable(table, 0, 1)};
    Table keys{sides.size()};
    for (const auto& name : step_.partitionBy) {
      keys.set(name, concatenateColumn(sides, name));
    }
    return runsOf(keys, step_.partitionBy).size() == 1;
  }

  void hold(Table table) {
    // Twice, for the copy that joins the tables.
    heldMemory_.grow((2 * table.decodedBytes()) + bytesOfWidth(table));
    held_.push_back(std::move(table));
  }

  void computeHeld() {
    if (held_.empty()) {
      return;
    }
    output_ = concatenate(std::exchange(held_, {}));
    heldMemory_.resize(0);
    outputMemory_.resize(output_.decodedBytes());
    const Reservation scratch(context_.memory, kPurpose, output_.rows * Partitions::kBytesPerRow);
    const Partitions partitions(step_, output_);
    for (const auto& function : step_.functions) {
      context_.throwIfStopped();
      const auto added =
          function.kind == WindowFunction::Kind::Aggregate
              ? aggregateFrames(function.aggregator.value(), partitions.table(),
                                partitions.frames(function.frame), context_, outputMemory_)
              : Table{output_.rows, {{function.name, computeFromPlaces(function, partitions)}}};
      outputMemory_.grow(added.decodedBytes());
      for (const auto& [name, column] : added.columns) {
        output_.set(name, column);
      }
    }
  }

  const Window& step_;
  OperatorPtr input_;
  const WorkContext& context_;
  /// Between calls, the rows so far of one partition.
  std::vector<Table> held_;
  Reservation heldMemory_;
  Table output_;
  Reservation outputMemory_;
  std::size_t given_ = 0;
};

}  // namespace

OperatorPtr makeOperator(const Window& step, OperatorPtr input, QueryState& state) {
  return std::make_unique<WindowOperator>(step, std::move(input), state.context);
}

}  // namespace henge
