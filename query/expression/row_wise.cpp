#include "query/expression/row_wise.hpp"

#include <algorithm>

#include "base/array.hpp"
#include "query/expression/batch_charge.hpp"
#include "query/expression/limits.hpp"
#include "query/expression/work_scope.hpp"

namespace henge::expression {
namespace {

/// One call on a long text or array may take as long as many on short ones.
std::size_t rowsBetweenStops(std::span<const Batch> arguments) {
  const auto isLong = [](const Batch& argument) {
    return argument.dictionary && argument.dictionary->heapBytes() > argument.dictionary->size() * kKiB;
  };
  return std::ranges::any_of(arguments, isLong) ? 1 : 64;
}

bool repeatsRowBefore(const Vector& values, std::size_t row) {
  if (!isNumeric(values.type)) {
    return values.ids[row] == values.ids[row - 1];
  }
  if (values.isNullAt(row) != values.isNullAt(row - 1)) {
    return false;
  }
  return values.type == ValueType::Long ? values.longs[row] == values.longs[row - 1]
                                        : std::bit_cast<std::uint64_t>(values.doubles[row]) ==
                                              std::bit_cast<std::uint64_t>(values.doubles[row - 1]);
}

class RowCall final : public Node {
 public:
  RowCall(std::string_view name, ValueType result, std::vector<NodePtr> arguments, RowFunction function,
          Nulls nulls)
      : Node({result, true}, arguments),
        name_(name),
        arguments_(std::move(arguments)),
        function_(std::move(function)),
        nulls_(nulls) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    std::vector<Batch> arguments;
    arguments.reserve(arguments_.size());
    for (const auto& argument : arguments_) {
      arguments.push_back(argument->evaluate(frame));
    }
    BatchBuilder results(type(), frame.rows());
    Row current(arguments);
    std::optional<Error> error;
    BatchCharge charge;
    for (std::size_t row = 0, nextStop = 0; row < frame.rows(); ++row) {
      if (row == nextStop) {
        nextStop += rowsBetweenStops(arguments);
        WorkScope::throwIfStopped();
      }
      // Rows are sorted by time and then dimensions, so arguments come in runs.
      const auto repeats = [&](const Batch& argument) { return repeatsRowBefore(argument.values, row); };
      if (row > 0 && std::all_of(arguments.begin(), arguments.end(), repeats)) {
        results.setAsRowBefore(row);
      } else {
        current.moveTo(row);
        const auto result = call(current, error);
        if (const auto* bytes = std::get_if<std::string>(&result); bytes != nullptr) {
          frame.countBytes(isLimited() ? bytes->size() : 0);
          // Twice, since the texts move as they grow.
          charge.add(2 * bytes->size());
        }
        results.set(row, result);
      }
      if (error) {
        frame.reject(row, *error);
      }
    }
    auto batch = results.finish();
    batch.dictionary = keepingCharged(std::move(batch.dictionary), charge.memory());
    return batch;
  }

 private:
  /// Sketches and their summaries have bounds of their own.
  [[nodiscard]] bool isLimited() const { return type() == ValueType::String || isArray(type()); }

  Value call(const Row& row, std::optional<Error>& error) const {
    error.reset();
    for (std::size_t at = 0; nulls_ == Nulls::Propagate && at < row.size(); ++at) {
      if (row.isNull(at)) {
        return {};
      }
    }
    try {
      auto result = function_(row);
      if (const auto* bytes = std::get_if<std::string>(&result); bytes != nullptr && isLimited()) {
        checkValueBytes(bytes->size());
      }
      return result;
    } catch (const Error& cause) {
      // That the work was stopped is no fault of this row.
      WorkScope::throwIfStopped();
      error.emplace(cause.kind(), fmt::format("Function [{}]: {}", name_, cause.what()));
      return {};
    }
  }

  std::string name_;
  std::vector<NodePtr> arguments_;
  RowFunction function_;
  Nulls nulls_;
};

}  // namespace

const std::vector<Value>& Row::array(std::size_t at) const {
  auto& decoded = arrays_[at];
  if (const auto id = arguments_[at].values.ids[row_]; id != decoded.id) {
    decoded = {id, decodeArray(text(at), elementTypeOf(type(at)))};
  }
  return decoded.elements;
}

NodePtr rowWise(std::string_view name, ValueType result, std::vector<NodePtr> arguments, RowFunction function,
                Nulls nulls) {
  return std::make_shared<const RowCall>(name, result, std::move(arguments), std::move(function), nulls);
}

}  // namespace henge::expression
