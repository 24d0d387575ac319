// Submits the tasks of automatic compaction.
#pragma once

#include "actors/metadata/catalog_follower.hpp"
#include "actors/services.hpp"

namespace henge {

class Compactor final : public Actor {
 public:
  using Speaks = Protocol<>;

  Compactor(const Services& services, Ref<MetadataProtocol> metadata)
      : services_(services), metadata_(std::move(metadata)) {}

  [[nodiscard]] Status status() const override { return {}; }

 private:
  const Services& services_;
  Ref<MetadataProtocol> metadata_;
};

}  // namespace henge
