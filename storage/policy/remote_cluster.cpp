#include "storage/policy/remote_cluster.hpp"

#include <re2/re2.h>

#include "storage/policy/fields.hpp"

namespace henge {

RemoteCluster RemoteCluster::read(const JsonField& root) {
  static const RE2 kUrl(R"((https?://[^/@?#\s]+(?:/[^?#\s]*?)??)/*)");
  static const RE2 kSecret("[!-~]*");
  refuseOtherKeys(root, {"url", "token", "authority", "comment"});
  RemoteCluster cluster{{}, std::string(trim(root["token"].textOr(""))), root["authority"].textOr("")};
  if (!RE2::FullMatch(root["url"].text(), kUrl, &cluster.url)) {
    root["url"].reject("must begin with http:// or https://, and have no user, password or parameters");
  }
  if (!RE2::FullMatch(cluster.token, kSecret)) {
    root["token"].reject("may have only ASCII letters, digits and punctuation");
  }
  return cluster;
}

}  // namespace henge
