// Keeps a copy of the catalog up to date inside an actor.
#pragma once

#include "actors/runtime/actor.hpp"

namespace henge {

class CatalogFollower {
 public:
  CatalogFollower(Actor& actor, std::function<void()> changed)
      : actor_(actor), changed_(std::move(changed)) {}

  /// Forgets what it knew.
  void follow(Ref<MetadataProtocol> metadata);

  [[nodiscard]] const Ref<MetadataProtocol>& metadata() const { return metadata_; }

  /// Until then the catalog is empty.
  [[nodiscard]] bool isLoaded() const { return loaded_; }
  [[nodiscard]] const Catalog& catalog() const { return catalog_; }

 private:
  void poll(std::uint64_t round);

  Actor& actor_;
  std::function<void()> changed_;
  Ref<MetadataProtocol> metadata_;
  /// Tells the answers meant for an earlier follow() apart.
  std::uint64_t round_ = 0;
  bool loaded_ = false;
  Catalog catalog_;
};

}  // namespace henge
