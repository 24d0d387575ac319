#include "storage/policy/remote_cluster.hpp"

#include <re2/re2.h>

#include "base/json_mask.hpp"
#include "storage/policy/fields.hpp"
#include "storage/policy/settings.hpp"

namespace henge {

RemoteCluster RemoteCluster::read(const JsonField& root) {
  static const RE2 kUrl(R"((https?://(?:[\w.-]+|\[[\w:.]+\])(?::\d+)?(?:/[^@?#\s]*?)??)/*)");
  static const RE2 kSecret("[!-~]*");
  refuseOtherKeys(root, {"url", "token", "authority", "comment"});
  RemoteCluster cluster{{}, std::string(trim(root["token"].textOr(""))), root["authority"].textOr("")};
  if (!RE2::FullMatch(root["url"].text(), kUrl, &cluster.url)) {
    root["url"].reject("must begin with http:// or https://, and have no user, password or parameters");
  }
  if (!RE2::FullMatch(cluster.token, kSecret)) {
    root["token"].reject("may have only ASCII letters, digits and punctuation");
  }
  if (cluster.token == kMaskedEntrySecret) {
    root["token"].reject("is masked, and no entry of this name and url has it; give the secret itself");
  }
  return cluster;
}

std::string withStoredToken(std::string_view posted, std::string_view stored) {
  const JsonDocument given(posted);
  const JsonDocument earlier(stored);
  // Otherwise the secret could be had by naming a server of one's own.
  if (given.root()["url"].textOr("") != earlier.root()["url"].textOr("")) {
    return std::string(posted);
  }
  return maskJson(posted, [&](std::span<const std::string_view> keys, std::string_view value) {
    return keys.back() == "token" && value == kMaskedEntrySecret
               ? std::optional(earlier.root()["token"].textOr(""))
               : std::nullopt;
  });
}

}  // namespace henge
