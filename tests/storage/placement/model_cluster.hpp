// A cluster that only keeps count, and does at once or step by step what a policy says.
#pragma once

#include <cmath>
#include <random>

#include "storage/placement/even_fill_policy.hpp"

namespace henge::test {

struct ModelCluster {
  NodeNumber addNode(std::uint64_t capacityBytes, std::string tier = "_default_tier") {
    state.nodes.push_back({std::move(tier), capacityBytes});
    return static_cast<NodeNumber>(state.nodes.size() - 1);
  }

  /// From 1 MB to 1 GB, as many in each power of ten.
  void addSegments(std::size_t count, std::mt19937_64& random, std::uint32_t replication = 0) {
    std::uniform_real_distribution<double> exponent(6, 9);
    for (; count > 0; --count) {
      state.segments.push_back({static_cast<std::uint64_t>(std::pow(10, exponent(random))), replication});
    }
  }

  /// Calls `change` for each copy, and takes those away for which it gives false.
  template <class Change>
  void changeCopies(const Change& change) {
    for (auto& segment : state.segments) {
      for (auto copy = segment.copies.begin(); copy != segment.copies.end();) {
        auto& node = state.nodes[copy->node];
        node.remove(*copy, segment.bytes);
        if (change(*copy)) {
          node.add(*copy++, segment.bytes);
        } else {
          copy = segment.copies.erase(copy);
        }
      }
    }
  }

  void setPresence(NodeNumber node, Presence presence) {
    state.nodes[node].presence = presence;
    changeCopies([&](CopyState& copy) {
      if (copy.node == node) {
        copy.stage = presence == Presence::Present ? CopyStage::Served : CopyStage::Stored;
      }
      return copy.node != node || presence == Presence::Present || presence == Presence::Absent;
    });
  }

  void make(const Move& move) {
    auto& segment = state.segments.at(move.segment);
    auto& node = state.nodes.at(move.node);
    auto copy = std::ranges::find(segment.copies, move.node, &CopyState::node);
    if (copy == segment.copies.end()) {
      copy = segment.copies.insert(copy, CopyState{move.node});
    } else {
      node.remove(*copy, segment.bytes);
    }
    copy->isLeaving = move.kind != Move::Kind::Load;
    if (move.kind == Move::Kind::Drop) {
      segment.copies.erase(copy);
    } else {
      node.add(*copy, segment.bytes);
    }
  }

  void finishLoads() {
    changeCopies([](CopyState& copy) {
      copy.stage = copy.stage == CopyStage::Loading ? CopyStage::Served : copy.stage;
      return true;
    });
  }

  /// By how much the fullness of the node that is furthest off differs from its tier's, as a share of that.
  [[nodiscard]] double unevenness(std::string_view tier = "_default_tier") const {
    const auto counts = [&](const NodeState& node) {
      return node.tier == tier && node.presence == Presence::Present && !node.isDraining;
    };
    double used = 0;
    double capacity = 0;
    for (const auto& node : state.nodes) {
      used += counts(node) ? static_cast<double>(node.usedBytes) : 0;
      capacity += counts(node) ? static_cast<double>(node.capacityBytes) : 0;
    }
    double worst = 0;
    for (const auto& node : state.nodes) {
      const auto fullness = static_cast<double>(node.usedBytes) / static_cast<double>(node.capacityBytes);
      worst = std::max(worst, counts(node) ? std::abs((fullness * capacity / used) - 1) : 0);
    }
    return worst;
  }

  ClusterSnapshot state{.replications = {Replication{.byTier = {{"_default_tier", 2}}}}};
};

}  // namespace henge::test
