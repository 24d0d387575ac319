#include "storage/policy/feed.hpp"

#include <re2/re2.h>

#include "base/json_time.hpp"
#include "storage/policy/fields.hpp"
#include "storage/policy/policy.hpp"

namespace henge {

void addFeed(Policy& policy, const std::string& name, const JsonField& root) {
  // Each costs every node a backlog.
  constexpr std::size_t kMaxFeeds = 8;
  static const Choices<RecordFeed::Records> kRecords{{"metrics", RecordFeed::Records::Metrics},
                                                     {"audit", RecordFeed::Records::Audit}};
  static const RE2 kDatasource(R"([\pL\pN_][\pL\pN_.-]*)");
  refuseOtherKeys(root, {"records", "dataSource", "cluster", "period", "comment"});
  RecordFeed feed{root["records"].choose(kRecords), root["dataSource"].text(), root["cluster"].textOr(""),
                  readDurationOr(root["period"], 1min)};
  if (feed.datasource.size() > 60 || !RE2::FullMatch(feed.datasource, kDatasource)) {
    root["dataSource"].reject(
        "must have up to 60 bytes of letters, digits and _.-, with no dot or dash first");
  }
  if (root["cluster"].present() && !policy.clusters.contains(feed.cluster)) {
    root["cluster"].reject(fmt::format("there is no [{}] among the clusters", excerpt(feed.cluster)));
  }
  if (feed.period < 1s || feed.period > 1h) {
    root["period"].reject("must be from PT1S to PT1H");
  }
  for (const auto& [otherName, other] : policy.feeds) {
    if (other.datasource == feed.datasource && other.cluster == feed.cluster) {
      root["dataSource"].reject(fmt::format("is also that of feed [{}]", otherName));
    }
  }
  if (policy.feeds.size() == kMaxFeeds) {
    fail(ErrorKind::InvalidInput, "There may be {} feeds", kMaxFeeds);
  }
  policy.feeds.emplace(name, std::move(feed));
}

}  // namespace henge
