#include "query/engine/describe.hpp"

#include "base/codec.hpp"
#include "query/engine/operators.hpp"
#include "query/engine/scan.hpp"
#include "query/expression/cast.hpp"
#include "query/order/concatenate.hpp"
#include "segment/dictionary_order.hpp"

namespace henge {
namespace {

// Druid's guesses at the length of a value as text.
constexpr std::uint64_t kTextBytesPerTime = 10;
constexpr std::uint64_t kTextBytesPerNumber = 8;

std::uint64_t bytesAsText(std::string_view name, const Column& column) {
  const auto dictionary = column.dictionary();
  if (!dictionary) {
    return column.rows() * (name == kTimeColumn ? kTextBytesPerTime : kTextBytesPerNumber);
  }
  std::uint64_t bytes = 0;
  for (std::uint32_t block = 0; block < blocksFor(column.rows()); ++block) {
    for (const auto id : column.read({block, column.rows()}).ids) {
      bytes += (*dictionary)[id].size();
    }
  }
  return bytes;
}

void addTextFacts(ColumnAnalysis& analysis, std::span<const DictionaryPtr> dictionaries) {
  const auto texts = dictionaries.size() == 1 ? dictionaries[0] : mergeDictionaries(dictionaries).dictionary;
  analysis.cardinality = texts->size() - (analysis.shape.nullable ? 0 : 1);
  for (std::uint32_t id = 1; id < texts->size(); ++id) {
    if (id == 1 || (*texts)[id] < analysis.least) {
      analysis.least = (*texts)[id];
    }
    if (id == 1 || (*texts)[id] > analysis.most) {
      analysis.most = (*texts)[id];
    }
  }
  if (analysis.shape.nullable) {
    analysis.least.reset();
  }
}

/// A stream's live rows are many tables of one origin, and are described as one segment.
class DescribeOperator final : public Operator {
 public:
  DescribeOperator(const Describe& step, Sources sources, const WorkContext& context)
      : step_(step), unread_(sources), context_(context) {}

  Pulled next() override {
    if (unread_.empty()) {
      return Finished{};
    }
    const auto origin = unread_[0].origin;
    const Sources parts(unread_.begin(), std::ranges::upper_bound(unread_, origin, {}, &SourceTable::origin));
    unread_ = unread_.subspan(parts.size());

    SegmentAnalysis analysis{*parts[0].description};
    if (analysis.description.interval.empty()) {
      analysis.description.interval = extentOf(parts).value_or(Interval());
    }
    std::vector<Table> tables;
    for (const auto& part : parts) {
      analysis.rows += tables.emplace_back(*part.table).rows;
    }
    for (const auto& name : columnNames(tables)) {
      if (!step_.columns || std::ranges::find(*step_.columns, name) != step_.columns->end()) {
        analysis.columns.push_back(analyse(name, tables));
      }
    }
    return Rows{{1, {{"analysis", constantColumn(codec::encode(analysis), ValueType::State, 1)}}}, origin};
  }

 private:
  [[nodiscard]] ColumnAnalysis analyse(const std::string& name, std::span<const Table> tables) const {
    context_.throwIfStopped();
    ColumnAnalysis analysis{name, {}};
    std::optional<ValueType> type;
    std::vector<DictionaryPtr> dictionaries;
    for (const auto& table : tables) {
      const auto column = table.find(name);
      analysis.shape.nullable |= !column || column->shape().nullable;
      if (!column) {
        continue;
      }
      type = commonType(type.value_or(column->type()), column->type());
      analysis.shape.multiValue |= column->shape().multiValue;
      analysis.bytes += step_.measuresSize ? bytesAsText(name, *column) : 0;
      if (step_.readsDictionaries && column->type() == ValueType::String) {
        dictionaries.push_back(column->dictionary());
      }
    }
    analysis.shape.type = type.value_or(ValueType::String);
    if (!dictionaries.empty()) {
      addTextFacts(analysis, dictionaries);
    }
    return analysis;
  }

  const Describe& step_;
  Sources unread_;
  const WorkContext& context_;
};

}  // namespace

SegmentAnalysis analysisIn(const Table& table) {
  return codec::decode<SegmentAnalysis>((*table.columns.at(0).column->dictionary())[1]);
}

OperatorPtr makeOperator(const Describe& step, Sources sources, QueryState& state) {
  return std::make_unique<DescribeOperator>(step, sources, state.context);
}

}  // namespace henge
