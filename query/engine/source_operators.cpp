// The operators whose rows are in the plan itself.
#include "query/engine/operators.hpp"
#include "query/expression/lookup_table.hpp"

namespace henge {
namespace {

constexpr std::uint32_t kSourceRowsPerTable = 8 * kBlockRows;

class RowSource final : public Operator {
 public:
  RowSource(std::size_t rows, std::function<Table(Range)> read)
      : unread_{0, static_cast<std::uint32_t>(rows)}, read_(std::move(read)) {}

  Pulled next() override {
    if (unread_.size() == 0) {
      return Finished{};
    }
    const auto end = unread_.begin + std::min(unread_.size(), kSourceRowsPerTable);
    return Rows{read_({std::exchange(unread_.begin, end), end})};
  }

 private:
  Range unread_;
  std::function<Table(Range)> read_;
};

}  // namespace

OperatorPtr makeOperator(const Values& step) {
  return std::make_unique<RowSource>(
      step.table.rows, [&step](Range rows) { return sliceTable(step.table, rows.begin, rows.size()); });
}

OperatorPtr makeOperator(const ReadLookup& step) {
  const auto lookup = LookupTable::of(step.lookup);
  return std::make_unique<RowSource>(lookup.size(), [lookup](Range entries) {
    std::vector<Value> keys;
    std::vector<Value> values;
    for (auto entry = entries.begin; entry < entries.end; ++entry) {
      keys.emplace_back(std::string(lookup.keyAt(entry)));
      const auto value = lookup.valueAt(entry);
      values.push_back(value ? Value(std::string(*value)) : Value());
    }
    return Table{
        entries.size(),
        {{"k", columnOfValues(keys, ValueType::String)}, {"v", columnOfValues(values, ValueType::String)}}};
  });
}

}  // namespace henge
