// Follows the catalog beside the coordinator, and gets rid of what is no longer to be kept. It stores
// nothing.
//
//   each record, and each round --> rules drop a segment? --> ApplyRules
//   each round                  --> garbage is due?       --> delete it from deep storage --> ForgetGarbage
#pragma once

#include "actors/metadata/catalog_follower.hpp"
#include "actors/services.hpp"

namespace henge {

class Retainer final : public Actor {
 public:
  using Speaks = Protocol<>;

  Retainer(const Services& services, Ref<MetadataProtocol> metadata)
      : services_(services), metadata_(std::move(metadata)) {}

  void start() override;

  [[nodiscard]] Status status() const override;

 private:
  [[nodiscard]] const Catalog& catalog() const { return follower_.catalog(); }
  void runRound();
  void applyRules();
  void sweep();
  void forget(std::vector<std::string> paths);

  const Services& services_;
  Ref<MetadataProtocol> metadata_;
  /// At once, so that a stream's handoff never waits for a segment that is to be dropped.
  CatalogFollower follower_{*this, [this] { applyRules(); }};
  WorkScope scope_;
  bool applyingRules_ = false;
  bool sweeping_ = false;
  /// Of its last ApplyRules. A catalog before that would only ask for the same again.
  Position rulesApplied_{};
};

}  // namespace henge
