// Follows paths through events. Not thread-safe.
#pragma once

#include <deque>
#include <span>

#include "ingest/format/flatten/json_node.hpp"
#include "ingest/format/flatten/json_path.hpp"

namespace henge {

class PathSearch {
 public:
  using Nodes = std::span<const JsonNode* const>;

  /// Forgets the numbers that functions gave for the event before.
  void start(const JsonNode& event);

  /// The list lives until the next call, and its nodes until the next start(). As in Druid, an object that
  /// lacks a member gives a null. The search ends once a step has found more than kMaxEventValues.
  Nodes find(const JsonPath& path);

 private:
  struct Computed {
    std::string text;
    JsonNode node{};
  };

  void take(const PathStep& step, const JsonNode& from);
  void applyToFound(PathFunction function, bool givesList);
  const JsonNode* apply(PathFunction function, const JsonNode& container);
  const JsonNode* aggregate(PathFunction function, Nodes items);
  const JsonNode* keepNumber(std::string text);
  bool passes(const PathFilter& filter, const JsonNode& item);
  /// Null if there is none.
  std::optional<JsonNode> valueOf(const PathOperand& operand, const JsonNode& item);

  const JsonNode* event_ = nullptr;
  std::vector<const JsonNode*> found_;
  std::vector<const JsonNode*> foundBefore_;
  std::vector<const JsonNode*> items_;
  std::deque<Computed> computed_;
};

}  // namespace henge
