// collect: a group's values as one array, in the order of their rows, or distinct and sorted.

#include "base/array.hpp"
#include "query/aggregators/families.hpp"
#include "query/aggregators/state.hpp"
#include "query/expression/batch.hpp"
#include "query/expression/batch_charge.hpp"
#include "query/expression/cast.hpp"

namespace henge {
namespace {

constexpr AggregatorOption kElementTypeOption{"elementType", AggregatorOption::Kind::Integer, 0, 0,
                                              static_cast<std::int64_t>(ValueType::String)};
/// The input is arrays, whose elements are collected.
constexpr AggregatorOption kFlattensOption{"flattens"};
constexpr AggregatorOption kDistinctOption{"distinct"};
constexpr AggregatorOption kSkipsNullsOption{"skipsNulls"};
constexpr AggregatorOption kMaxBytesOption{"maxBytes", AggregatorOption::Kind::Integer, 1024, 1, INT32_MAX};

struct CollectRule {
  ValueType elementType;
  bool flattens;
  bool isDistinct;
  bool skipsNulls;
  std::size_t maxBytes;
};

/// The bytes of arrays can be joined, and sort as their elements do.
struct Collection {
  /// The elements of each row under its place, or nothing under each distinct element.
  std::map<std::string, std::string> pieces;
  std::size_t arrayBytes = 0;
};

class Collector final : public Accumulator {
 public:
  explicit Collector(CollectRule rule) : rule_(rule) {}

  void resize(std::size_t groups) override { collections_.resize(groups); }
  [[nodiscard]] std::size_t heapBytes() const override { return heapBytes_; }

  void add(const AggregatorBatch& batch, GroupNumbers groups) override {
    const expression::Batch values{batch.values, batch.dictionary};
    expression::BatchCharge charge;
    for (std::size_t at = 0; at < groups.size(); ++at) {
      if (values.isNullAt(at) && (rule_.skipsNulls || rule_.flattens)) {
        continue;
      }
      auto& collection = collections_[groups[at]];
      const auto elements = rule_.flattens ? decodeArray(values.textAt(at), rule_.elementType)
                                           : std::vector{values.valueAt(at)};
      if (!rule_.isDistinct) {
        charge.add(put(collection, keyOfPlace(batch.places[at]), encodeArray(elements, rule_.elementType)));
        continue;
      }
      // Even an empty array makes the result one.
      put(collection, {}, {});
      for (const auto& element : elements) {
        charge.add(put(collection, encodeArray({&element, 1}, rule_.elementType), {}));
      }
    }
  }

  void merge(const Vector& states, const DictionaryPtr& dictionary, GroupNumbers groups) override {
    expression::BatchCharge charge;
    forEachState(states, dictionary, StateKind::Collection, [&](std::uint32_t row, ByteReader& in) {
      while (in.remaining() > 0) {
        std::string key(in.sized());
        charge.add(put(collections_[groups[row]], std::move(key), in.sized()));
      }
    });
  }

  [[nodiscard]] ColumnPtr states(GroupNumbers groups) const override {
    StateColumnBuilder column;
    for (const auto group : groups) {
      auto out = beginState(StateKind::Collection);
      for (const auto& [key, elements] : collections_[group].pieces) {
        out.sized(key);
        out.sized(elements);
      }
      column.add(out.bytes());
    }
    return column.take();
  }

  [[nodiscard]] ColumnPtr results(GroupNumbers groups) const override {
    std::vector<Value> arrays;
    arrays.reserve(groups.size());
    for (const auto group : groups) {
      std::string array;
      for (const auto& [key, elements] : collections_[group].pieces) {
        array += rule_.isDistinct ? key : elements;
      }
      arrays.push_back(collections_[group].pieces.empty() ? Value() : Value(std::move(array)));
    }
    return columnOfValues(arrays, arrayTypeOf(rule_.elementType));
  }

 private:
  /// A node of the map.
  static constexpr std::size_t kBytesPerPiece = 112;

  static std::string keyOfPlace(std::uint64_t place) {
    return encodeArray(std::array{Value(static_cast<std::int64_t>(place))}, ValueType::Long);
  }

  /// Gives the bytes that it adds.
  std::size_t put(Collection& collection, std::string key, std::string_view elements) {
    const auto keyBytes = key.size();
    const auto [piece, isNew] = collection.pieces.try_emplace(std::move(key));
    piece->second += elements;
    const auto addedBytes = elements.size() + (isNew ? kBytesPerPiece + keyBytes : 0);
    heapBytes_ += addedBytes;
    collection.arrayBytes += elements.size() + (isNew && rule_.isDistinct ? keyBytes : 0);
    if (collection.arrayBytes > rule_.maxBytes) {
      fail(ErrorKind::ResourceLimit,
           "The values that a group collects exceed {} bytes. Give ARRAY_AGG, ARRAY_CONCAT_AGG or STRING_AGG "
           "a larger size as its last argument",
           rule_.maxBytes);
    }
    return addedBytes;
  }

  CollectRule rule_;
  std::vector<Collection> collections_;
  std::size_t heapBytes_ = 0;
};

class CollectAggregator final : public Aggregator {
 public:
  explicit CollectAggregator(CollectRule rule)
      : Aggregator({.bytesPerGroup = sizeof(Collection), .readsOrder = !rule.isDistinct}), rule_(rule) {}

  [[nodiscard]] ColumnPtr bindInput(ColumnPtr input) const override {
    return castColumn(std::move(input), rule_.flattens ? arrayTypeOf(rule_.elementType) : rule_.elementType);
  }

  [[nodiscard]] std::unique_ptr<Accumulator> makeAccumulator(bool /*groupsMayStayEmpty*/) const override {
    return std::make_unique<Collector>(rule_);
  }

 private:
  CollectRule rule_;
};

AggregatorPtr makeCollect(const AggregatorSpec& spec) {
  return std::make_shared<CollectAggregator>(CollectRule{
      static_cast<ValueType>(optionOf(spec, kElementTypeOption)), optionOf(spec, kFlattensOption) != 0,
      optionOf(spec, kDistinctOption) != 0, optionOf(spec, kSkipsNullsOption) != 0,
      static_cast<std::size_t>(optionOf(spec, kMaxBytesOption))});
}

}  // namespace

Choices<AggregatorFunction> collectAggregators() {
  return {{"collect",
           {.inputType = ValueType::String,
            .make = makeCollect,
            .options = {kElementTypeOption, kFlattensOption, kDistinctOption, kSkipsNullsOption,
                        kMaxBytesOption}}}};
}

}  // namespace henge
