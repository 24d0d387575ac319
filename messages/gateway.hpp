// The gateway is the actor behind a node's HTTP port. Each follows the policy, and keeps its own audit log.
//
//   gateway --FollowPolicy--> metadata        gateway --AwaitPolicy, ListAudit, CancelQuery--> every gateway
#pragma once

#include "messages/membership.hpp"
#include "messages/query.hpp"

namespace henge {

struct AwaitPolicy {
  static constexpr std::string_view kPurpose = "Answer once you enforce the policy as of this position";
  using Answer = Done;

  Position position;
};
HENGE_FIELDS(AwaitPolicy, position)

struct AuditLine {
  Timestamp time{};
  std::string json{};
};
HENGE_FIELDS(AuditLine, time, json)

struct ListAudit {
  static constexpr std::string_view kPurpose = "List your latest audit records that match, latest first";
  using Answer = std::vector<AuditLine>;

  Interval interval{};
  /// A record's fields by name, each with the text that it must be, or have among its items.
  std::map<std::string, std::string> fields{};
  std::uint64_t limit = 0;
};
HENGE_FIELDS(ListAudit, interval, fields, limit)

struct KeepChange {
  static constexpr std::string_view kPurpose =
      "Keep this audit record of a change, since my node may not last";
  using Answer = Done;

  std::string json;
};
HENGE_FIELDS(KeepChange, json)

struct GatewayProtocol : DirectoryUser::With<AwaitPolicy, ListAudit, KeepChange, CancelQuery> {
  static constexpr std::string_view kRole = "gateway";
};

}  // namespace henge
