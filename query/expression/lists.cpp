#include "query/expression/lists.hpp"

#include "base/array.hpp"
#include "query/expression/limits.hpp"
#include "query/expression/row_wise.hpp"
#include "query/expression/work_scope.hpp"

namespace henge::expression {
namespace {

std::vector<NodePtr> withBody(std::vector<NodePtr> nodes, const Lambda& lambda) {
  nodes.push_back(lambda.body);
  return nodes;
}

class MappedValues final : public Node {
 public:
  MappedValues(std::vector<NodePtr> multiValues, Lambda lambda)
      : Node({lambda.body->type(), lambda.body->shape().nullable, true}, withBody(multiValues, lambda),
             lambda.body->dictionary(), lambda.variables),
        multiValues_(std::move(multiValues)),
        lambda_(std::move(lambda)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    std::vector<Lists> lists;
    lists.reserve(multiValues_.size());
    for (const auto& values : multiValues_) {
      lists.push_back(Lists::ofRows(values->evaluate(frame)));
    }
    return lambda_.apply(lists, frame).toRows();
  }

  [[nodiscard]] std::optional<PerEntry> perEntry() const override {
    const auto body = lambda_.body->perEntry();
    const auto* source = dynamic_cast<const Variable*>(multiValues_[0].get());
    if (!body || source == nullptr || multiValues_.size() > 1 || body->source != lambda_.variables[0].get()) {
      return std::nullopt;
    }
    return PerEntry{source, body->results};
  }

 private:
  std::vector<NodePtr> multiValues_;
  Lambda lambda_;
};

class PackedValues final : public Node {
 public:
  explicit PackedValues(NodePtr values)
      : Node({arrayTypeOf(values->type()), true}, {values}), values_(std::move(values)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    return Lists::ofRowsAsArrays(values_->evaluate(frame)).toArrays(frame);
  }

 private:
  NodePtr values_;
};

class UnpackedArrays final : public Node {
 public:
  explicit UnpackedArrays(NodePtr arrays)
      : Node({elementTypeOf(arrays->type()), true, true}, {arrays}), arrays_(std::move(arrays)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    return Lists::ofArrays(arrays_->evaluate(frame), frame).toRows();
  }

 private:
  NodePtr arrays_;
};

}  // namespace

Lists Lists::ofArrays(const Batch& arrays, Frame& frame) {
  Lists lists;
  std::vector<Value> all;
  Row current({&arrays, 1});
  for (std::size_t row = 0; row < arrays.values.rows(); ++row) {
    current.moveTo(row);
    frame.countBytes(current.text(0).size());
    frame.countElements(current.array(0).size());
    all.insert(all.end(), current.array(0).begin(), current.array(0).end());
    lists.starts.push_back(static_cast<std::uint32_t>(all.size()));
    lists.nulls.push_back(current.isNull(0) ? 1 : 0);
  }
  BatchBuilder elements(elementTypeOf(arrays.values.type), all.size());
  for (std::size_t at = 0; at < all.size(); ++at) {
    elements.set(at, all[at]);
  }
  lists.elements = elements.finish();
  return lists;
}

Lists Lists::ofRows(Batch rows) {
  Lists lists;
  lists.nulls.assign(rows.values.rows(), 0);
  for (std::size_t row = 1; row <= lists.rows(); ++row) {
    lists.starts.push_back(rows.values.rowStart(row));
  }
  lists.elements = std::move(rows);
  lists.elements.values.rowEnds.clear();
  return lists;
}

Lists Lists::ofRowsAsArrays(Batch rows) {
  auto lists = ofRows(std::move(rows));
  for (std::size_t row = 0; row < lists.rows(); ++row) {
    lists.nulls[row] = lists.rangeOf(row).size() == 1 && lists.elements.isNullAt(lists.starts[row]) ? 1 : 0;
  }
  return lists;
}

Lists Lists::where(const Vector& verdicts) const {
  Lists kept{.elements = {}, .nulls = nulls};
  Buffer<std::uint32_t> places;
  for (std::size_t row = 0; row < rows(); ++row) {
    for (auto at = starts[row]; at < starts[row + 1]; ++at) {
      if (!verdicts.isNullAt(at) && verdicts.longs[at] > 0) {
        places.push_back(at);
      }
    }
    kept.starts.push_back(static_cast<std::uint32_t>(places.size()));
  }
  kept.elements = elements.take(places);
  return kept;
}

Batch Lists::toArrays(Frame& frame) const {
  const auto type = arrayTypeOf(elements.values.type);
  BatchBuilder arrays(type, rows());
  for (std::size_t row = 0; row < rows(); ++row) {
    std::string bytes;
    for (auto at = starts[row]; at < starts[row + 1] && bytes.size() <= kMaxValueBytes; ++at) {
      const auto element = elements.valueAt(at);
      bytes += encodeArray({&element, 1}, elementTypeOf(type));
    }
    frame.countBytes(bytes.size());
    if (const auto checked = attempt([&] { checkValueBytes(bytes.size()); }); !checked.ok()) {
      frame.reject(row, checked.error());
    } else if (nulls[row] == 0) {
      arrays.set(row, std::move(bytes));
    }
  }
  return arrays.finish();
}

Batch Lists::toRows() const {
  auto all = elements;
  const auto null = static_cast<std::uint32_t>(all.values.valueCount());
  Buffer<std::uint32_t> places;
  Buffer<std::uint32_t> ends;
  for (std::size_t row = 0; row < rows(); ++row) {
    for (auto at = starts[row]; at < starts[row + 1]; ++at) {
      places.push_back(at);
    }
    if (rangeOf(row).size() == 0) {
      places.push_back(null);
    }
    ends.push_back(static_cast<std::uint32_t>(places.size()));
  }
  if (places.size() > null) {
    all.values.append(Vector::ofNulls(all.values.type, 1));
    all = all.take(places);
  }
  all.values.rowEnds = std::move(ends);
  return all;
}

Combinations::Combinations(std::span<const Lists> lists, Frame& frame) {
  WorkScope::throwIfStopped();
  std::vector<Buffer<std::uint32_t>> places(lists.size());
  for (std::uint32_t row = 0; row < frame.rows(); ++row) {
    std::size_t count = 1;
    std::uint8_t null = 0;
    for (const auto& list : lists) {
      count = std::min(count * list.rangeOf(row).size(), kMaxBlockElements + 1);
      null |= list.nulls[row];
    }
    frame.countElements(count * lists.size());
    rows.insert(rows.end(), count, row);
    layout.starts.push_back(static_cast<std::uint32_t>(rows.size()));
    layout.nulls.push_back(null);
    for (std::size_t list = 0, run = count; count > 0 && list < lists.size(); ++list) {
      const auto range = lists[list].rangeOf(row);
      run /= range.size();
      for (std::size_t at = 0; at < count; ++at) {
        places[list].push_back(range.begin + (lists.size() == 1 ? at : at / run % range.size()));
      }
    }
  }
  for (std::size_t list = 0; list < lists.size(); ++list) {
    picks.push_back(lists[list].elements.take(places[list]));
  }
}

Lists Lambda::apply(std::span<const Lists> lists, Frame& frame) const {
  Combinations combinations(lists, frame);
  Frame inner(frame, combinations.rows);
  for (std::size_t at = 0; at < variables.size(); ++at) {
    inner.give(*variables[at], std::move(combinations.picks[at]));
  }
  combinations.layout.elements = body->evaluate(inner);
  return std::move(combinations.layout);
}

NodePtr mapValues(std::vector<NodePtr> multiValues, Lambda lambda) {
  return std::make_shared<const MappedValues>(std::move(multiValues), std::move(lambda));
}

NodePtr packValues(NodePtr multiValues) {
  return std::make_shared<const PackedValues>(std::move(multiValues));
}

NodePtr unpackArrays(NodePtr arrays) {
  return std::make_shared<const UnpackedArrays>(std::move(arrays));
}

}  // namespace henge::expression
