// doubleMean.

#include "query/aggregators/families.hpp"
#include "query/aggregators/sketch_accumulator.hpp"
#include "query/expression/cast.hpp"

namespace henge {
namespace {

struct SumAndCount {
  using Item = double;

  void add(double value) {
    sum += value;
    ++count;
  }
  void merge(ByteReader& in) {
    sum += in.fixed<double>();
    count += in.varint();
  }
  void settle() {}
  void write(ByteWriter& out) const {
    out.fixed(sum);
    out.varint(count);
  }
  [[nodiscard]] bool isEmpty() const { return count == 0; }
  [[nodiscard]] static std::size_t heapBytes() { return 0; }

  double sum = 0;
  std::uint64_t count = 0;
};

AggregatorPtr makeMean(const AggregatorSpec& /*spec*/) {
  // The mean of nothing is 0 in Druid, not null.
  const auto mean = [](const SumAndCount& all) {
    return all.isEmpty() ? 0 : all.sum / static_cast<double>(all.count);
  };
  return std::make_shared<SketchAggregator<SumAndCount>>(
      SketchRule<SumAndCount>{StateKind::Mean, {}, ValueType::Double, mean},
      [](std::span<const ColumnPtr> fields) { return castColumn(fields[0], ValueType::Double); });
}

}  // namespace

Choices<AggregatorFunction> meanAggregators() {
  return {
      {"doubleMean",
       {.inputType = ValueType::Double, .make = makeMean, .takesStates = true, .storedType = "doubleMean"}}};
}

}  // namespace henge
