// The records of the audit log, and their JSON. They hold what was sent as it is; only the JSON is masked.
#pragma once

#include "apps/http/access/caller.hpp"
#include "base/time.hpp"

namespace henge::http {

struct QueryRecord;

/// One word, the same in records and in metrics.
std::string_view outcomeOf(const std::optional<Error>& failure);

/// What every record begins with.
struct RecordHead {
  /// When the request ended.
  Timestamp time{};
  std::string node{};
};

/// A change, or a request that was refused.
struct RequestRecord {
  bool isChange = false;
  std::string id{};
  CallerPtr caller{};
  std::string method{};
  std::string path{};
  std::string query{};
  std::string comment{};
  std::string datasource{};
  /// Zero if there was no answer.
  unsigned status = 0;
  std::chrono::microseconds duration{};
  /// Bodies.
  std::string request{};
  std::string answer{};
  /// Null if there was no such thing, or it could not be read.
  std::optional<std::string> before{};
  std::optional<std::string> after{};
  /// Of the refusals that it stands for.
  std::uint64_t count = 1;
};

/// `isRefusal` records it as one.
std::string jsonOf(const RecordHead& head, const QueryRecord& query, bool isRefusal);
std::string jsonOf(const RecordHead& head, const RequestRecord& request);

/// Of a reply that tells of a failure, in any route's form.
std::string errorMessageIn(std::string_view body);

/// Null for a line that is no record.
std::optional<Timestamp> timeOfRecord(std::string_view json);

}  // namespace henge::http
