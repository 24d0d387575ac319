// Who may do what. Each entry is a setting, "policy/KIND/NAME", whose value is JSON.
#pragma once

#include "storage/policy/blocks.hpp"
#include "storage/policy/feed.hpp"
#include "storage/policy/limits.hpp"
#include "storage/policy/networks.hpp"
#include "storage/policy/remote_cluster.hpp"
#include "storage/policy/routes.hpp"
#include "storage/policy/settings.hpp"
#include "storage/policy/sources.hpp"
#include "storage/policy/tokens.hpp"

namespace henge {

struct Policy {
  /// By hash. Access control is on if there are any.
  std::map<std::string, Token> tokens{};
  Networks networks{};
  AllowedSources sources{};
  Blocks blocks{};
  QueryLimits limits{};
  std::map<std::string, RemoteCluster> clusters{};
  RouteRules routes{};
  std::map<std::string, RecordFeed> feeds{};

  /// Ignores other settings. Throws InvalidInput, naming the entry.
  static Policy read(const std::map<std::string, std::string>& settings);
};

std::vector<std::string_view> policyKinds();

/// An entry's JSON without its secrets.
std::string shownPolicyEntry(std::string_view json);

}  // namespace henge
