#include "ingest/format/flatten/path_search.hpp"

#include <algorithm>
#include <cmath>

#include "base/value.hpp"
#include "ingest/format/event_size.hpp"
#include "query/filter/regex.hpp"

namespace henge {
namespace {

using Shape = JsonNode::Shape;

constexpr JsonNode kAbsent{};

std::int64_t placeIn(const JsonNode& list, std::int64_t index) {
  return index < 0 ? index + list.size : index;
}

/// Of a key that is repeated, the last.
const JsonNode* memberOf(const JsonNode& object, std::string_view name) {
  const JsonNode* member = nullptr;
  if (object.shape == Shape::Object) {
    object.forEachChild([&](const JsonNode& child) { member = child.name == name ? &child : member; });
  }
  return member;
}

const JsonNode* itemOf(const JsonNode& list, std::int64_t index) {
  index = placeIn(list, index);
  if (list.shape != Shape::List || index < 0 || index >= list.size) {
    return nullptr;
  }
  const auto* item = &list + 1;
  for (; index > 0; --index) {
    item += item->span;
  }
  return item;
}

std::partial_ordering compareAsNumbers(std::string_view left, std::string_view right) {
  if (const auto whole = parseLong(left), other = parseLong(right); whole && other) {
    return *whole <=> *other;
  }
  return parseDouble(left).value_or(NAN) <=> parseDouble(right).value_or(NAN);
}

/// A number equals its text, but neither is less than the other.
std::partial_ordering compareNodes(const JsonNode& leftNode, const JsonNode& rightNode) {
  using Kind = Scalar::Kind;
  const auto& left = leftNode.value;
  const auto& right = rightNode.value;
  if (leftNode.shape != Shape::Scalar || rightNode.shape != Shape::Scalar) {
    return std::partial_ordering::unordered;
  }
  if (left.kind != right.kind) {
    const bool areEqual = (left.kind == Kind::Number || right.kind == Kind::Number) &&
                          std::is_eq(compareAsNumbers(left.text, right.text));
    return areEqual ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
  }
  if (left.kind == Kind::Null) {
    return std::partial_ordering::equivalent;
  }
  return left.kind == Kind::Number ? compareAsNumbers(left.text, right.text) : left.text <=> right.text;
}

}  // namespace

void PathSearch::start(const JsonNode& event) {
  event_ = &event;
  computed_.clear();
}

PathSearch::Nodes PathSearch::find(const JsonPath& path) {
  found_.assign(1, event_);
  for (const auto& step : path.steps) {
    found_.swap(foundBefore_);
    found_.clear();
    for (const auto* from : foundBefore_) {
      for (const auto& node : std::span(from, step.descends ? from->span : 1)) {
        take(step, node);
        if (found_.size() > kMaxEventValues) {
          return found_;
        }
      }
    }
  }
  if (path.function) {
    applyToFound(*path.function, path.givesList);
  }
  return found_;
}

void PathSearch::take(const PathStep& step, const JsonNode& from) {
  const auto add = [&](const JsonNode* node) {
    if (node != nullptr) {
      found_.push_back(node);
    }
  };
  switch (step.kind) {
    case PathStep::Kind::Member: {
      const auto* member = memberOf(from, step.name);
      const bool givesNull =
          !step.descends && from.shape != Shape::List && from.value.kind == Scalar::Kind::Null;
      add(member == nullptr && givesNull ? &kAbsent : member);
      break;
    }
    case PathStep::Kind::Items:
      std::ranges::for_each(step.indexes, [&](auto index) { add(itemOf(from, index)); });
      break;
    case PathStep::Kind::Slice:
      from.forEachChild([&, at = std::int64_t{0}](const JsonNode& item) mutable {
        const bool isWithin = at >= placeIn(from, step.indexes[0]) && at < placeIn(from, step.indexes[1]);
        add(isWithin && from.shape == Shape::List ? &item : nullptr);
        ++at;
      });
      break;
    case PathStep::Kind::All:
      from.forEachChild([&](const JsonNode& child) { add(&child); });
      break;
    case PathStep::Kind::Filter:
      if (from.shape == Shape::Object) {
        add(passes(*step.filter, from) ? &from : nullptr);
      } else if (!step.descends) {
        from.forEachChild([&](const JsonNode& item) { add(passes(*step.filter, item) ? &item : nullptr); });
      }
      break;
  }
}

void PathSearch::applyToFound(PathFunction function, bool givesList) {
  const auto isScalar = [](const JsonNode* node) { return node->shape == Shape::Scalar; };
  if (givesList && function != PathFunction::Length && std::ranges::all_of(found_, isScalar)) {
    found_.assign(1, aggregate(function, found_));
  } else {
    std::ranges::transform(found_, found_.begin(), [&](const auto* node) { return apply(function, *node); });
  }
}

const JsonNode* PathSearch::apply(PathFunction function, const JsonNode& container) {
  if (function == PathFunction::Length) {
    return container.shape == Shape::Scalar ? &kAbsent : keepNumber(std::to_string(container.size));
  }
  items_.clear();
  if (container.shape == Shape::List) {
    container.forEachChild([&](const JsonNode& item) { items_.push_back(&item); });
  }
  return aggregate(function, items_);
}

const JsonNode* PathSearch::aggregate(PathFunction function, Nodes items) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double least = INFINITY;
  double most = -least;
  for (const auto* item : items) {
    if (item->value.kind == Scalar::Kind::Number) {
      const auto number = parseDouble(item->value.text).value_or(NAN);
      // Welford's step, which stays exact for large numbers that lie close together.
      squares += count == 0 ? 0 : std::pow(number - (sum / count), 2) * count / (count + 1);
      ++count;
      sum += number;
      least = std::min(least, number);
      most = std::max(most, number);
    }
  }
  if (count == 0) {
    return &kAbsent;
  }
  switch (function) {
    case PathFunction::Min:
      return keepNumber(formatFloating(least));
    case PathFunction::Max:
      return keepNumber(formatFloating(most));
    case PathFunction::Average:
      return keepNumber(formatFloating(sum / count));
    case PathFunction::Deviation:
      return keepNumber(formatFloating(std::sqrt(squares / count)));
    default:
      return keepNumber(formatFloating(sum));
  }
}

const JsonNode* PathSearch::keepNumber(std::string text) {
  auto& kept = computed_.emplace_back(Computed{std::move(text)});
  kept.node.value = {Scalar::Kind::Number, kept.text};
  return &kept.node;
}

bool PathSearch::passes(const PathFilter& filter, const JsonNode& item) {
  const auto partPasses = [&](const PathFilter& part) { return passes(part, item); };
  const auto valueAt = [&](const PathOperand& operand) { return valueOf(operand, item).value_or(kAbsent); };
  const auto& operands = filter.operands;
  switch (filter.kind) {
    case PathFilter::Kind::Any:
      return std::ranges::any_of(filter.parts, partPasses);
    case PathFilter::Kind::Every:
      return std::ranges::all_of(filter.parts, partPasses);
    case PathFilter::Kind::Not:
      return !partPasses(filter.parts[0]);
    case PathFilter::Kind::Exists:
      return valueOf(operands[0], item).has_value();
    case PathFilter::Kind::Equal:
      return std::any_of(operands.begin() + 1, operands.end(),
                         [&, left = valueAt(operands[0])](const auto& other) {
                           return std::is_eq(compareNodes(left, valueAt(other)));
                         });
    case PathFilter::Kind::Less:
      return std::is_lt(compareNodes(valueAt(operands[0]), valueAt(operands[1])));
    case PathFilter::Kind::LessOrEqual:
      return std::is_lteq(compareNodes(valueAt(operands[0]), valueAt(operands[1])));
    case PathFilter::Kind::Matches:
      break;
  }
  const auto value = valueAt(operands[0]).value;
  return value.kind != Scalar::Kind::Null && RE2::FullMatch(value.text, *filter.regex);
}

std::optional<JsonNode> PathSearch::valueOf(const PathOperand& operand, const JsonNode& item) {
  if (operand.kind == PathOperand::Kind::Constant) {
    return JsonNode{.value = {operand.constantKind, operand.constant}};
  }
  const auto* node = operand.kind == PathOperand::Kind::FromItem ? &item : event_;
  for (const auto& step : operand.path.steps) {
    node = step.kind == PathStep::Kind::Member ? memberOf(*node, step.name) : itemOf(*node, step.indexes[0]);
    if (node == nullptr) {
      return std::nullopt;
    }
  }
  return operand.path.function ? *apply(*operand.path.function, *node) : *node;
}

}  // namespace henge
