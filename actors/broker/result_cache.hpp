// A broker's whole answers: in its own memory, and in a memcached that brokers may share. Whatever goes wrong
// with memcached only makes a miss.
#pragma once

#include "actors/services.hpp"
#include "query/cache/blob_cache.hpp"
#include "query/cache/memcached.hpp"

namespace henge {

class ResultCache {
 public:
  using Found = std::function<void(std::optional<Blob>)>;

  /// `shared` may be null.
  ResultCache(Actor& broker, const Services& services, std::shared_ptr<Memcached> shared)
      : broker_(broker), services_(services), own_(services.memory), shared_(std::move(shared)) {}

  /// Calls `then` once, perhaps at once.
  void get(const Digest& key, const Found& then);
  void put(const Digest& key, const Blob& answer);

  [[nodiscard]] Status status() const;

 private:
  [[nodiscard]] bool mayCallShared() const;
  template <class Call>
  void callShared(Call call, std::function<void(ValueOf<Call>)> then);

  Actor& broker_;
  const Services& services_;
  BlobCache own_;
  std::shared_ptr<Memcached> shared_;
  std::size_t sharedCalls_ = 0;
  /// Set while memcached fails.
  std::optional<SteadyTime> tryAgainAt_;

  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
  std::uint64_t sharedHits_ = 0;
  std::uint64_t sharedWrites_ = 0;
  std::uint64_t sharedFailures_ = 0;
};

}  // namespace henge
