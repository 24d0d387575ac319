// A memcached server. Thread-safe. Calls block, and throw Unavailable if the server is down or slow.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "base/bytes.hpp"
#include "base/digest.hpp"
#include "base/time.hpp"

struct memcached_st;  // NOLINT(readability-identifier-naming)

namespace henge {

class Memcached {
 public:
  /// For connecting, and for each read or write.
  static constexpr Millis kTimeout{250};

  /// Does not connect yet. Each key is stored with `prefix` before it.
  Memcached(std::string host, std::uint16_t port, std::string prefix)
      : host_(std::move(host)), port_(port), prefix_(std::move(prefix)) {}

  /// Null also if what the server has is not what was put.
  std::optional<Blob> get(const Digest& key);
  /// The server may decline to keep it.
  void put(const Digest& key, const Blob& value);

 private:
  using Connection = std::shared_ptr<memcached_st>;

  Connection borrow();
  void giveBack(Connection connection);
  [[noreturn]] void failWith(std::string_view problem);

  const std::string host_;
  const std::uint16_t port_;
  const std::string prefix_;
  std::mutex mutex_;
  std::vector<Connection> idle_;
};

}  // namespace henge
