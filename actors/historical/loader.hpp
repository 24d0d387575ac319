// Does a historical's file work, off its own thread.
#pragma once

#include "actors/services.hpp"
#include "storage/segment_cache.hpp"

namespace henge {

class Loader final : public Actor {
 public:
  using Speaks = LoaderProtocol;

  Loader(const Services& services, std::shared_ptr<const SegmentCache> cache)
      : services_(services), cache_(std::move(cache)) {}

  void on(LoadSegment message, const Reply<Segment>& reply) {
    ++loads_;
    offload(
        services_.runtime.io(),
        [cache = cache_, file = std::move(message.file)] { return cache->open(file); }, reply);
  }

  void on(DropFile message, const Reply<Done>& reply) {
    ++drops_;
    offload(
        services_.runtime.io(), [cache = cache_, key = std::move(message.key)] { cache->remove(key); },
        reply);
  }

  [[nodiscard]] Status status() const override {
    return {{"loads", std::to_string(loads_)}, {"drops", std::to_string(drops_)}};
  }

 private:
  const Services& services_;
  std::shared_ptr<const SegmentCache> cache_;
  std::size_t loads_ = 0;
  std::size_t drops_ = 0;
};

}  // namespace henge
