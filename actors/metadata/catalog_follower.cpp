#include "actors/metadata/catalog_follower.hpp"

namespace henge {

void CatalogFollower::follow(Ref<MetadataProtocol> metadata) {
  metadata_ = std::move(metadata);
  loaded_ = false;
  catalog_ = {};
  poll(++round_);
}

void CatalogFollower::poll(std::uint64_t round) {
  if (round != round_) {
    return;
  }
  const FollowCatalog message{loaded_ ? std::optional(catalog_.position) : std::nullopt};
  actor_.request(metadata_, message, [this, round](Result<CatalogNews> news) {
    if (!news.ok() || round != round_) {
      actor_.after(Actor::kRetryPause, [this, round] { poll(round); });
      return;
    }
    if (news.value().isSnapshot) {
      catalog_ = {};
      loaded_ = true;
    }
    for (const auto& record : news.value().records) {
      catalog_.apply(record);
    }
    poll(round);
    if (!news.value().records.empty()) {
      changed_();
    }
  });
}

}  // namespace henge
