// An item's flags hold the checksum of its key and value.
#include "query/cache/memcached.hpp"

#include <libmemcached/memcached.h>

namespace henge {
namespace {

std::uint32_t checksumOfItem(std::string_view key, std::string_view value) {
  return checksum(key) ^ checksum(value);
}

}  // namespace

std::optional<Blob> Memcached::get(const Digest& key) {
  const auto name = prefix_ + key.value;
  auto connection = borrow();
  std::size_t size = 0;
  std::uint32_t flags = 0;
  memcached_return_t outcome = MEMCACHED_SUCCESS;
  const std::shared_ptr<char> value(
      memcached_get(connection.get(), name.data(), name.size(), &size, &flags, &outcome), std::free);
  if (outcome != MEMCACHED_SUCCESS && outcome != MEMCACHED_NOTFOUND) {
    failWith(memcached_strerror(connection.get(), outcome));
  }
  giveBack(std::move(connection));
  if (!value || flags != checksumOfItem(name, {value.get(), size})) {
    return std::nullopt;
  }
  return Blob(value, {value.get(), size});
}

void Memcached::put(const Digest& key, const Blob& value) {
  const auto name = prefix_ + key.value;
  auto connection = borrow();
  const auto outcome = memcached_set(connection.get(), name.data(), name.size(), value.bytes().data(),
                                     value.size(), 0, checksumOfItem(name, value.bytes()));
  if (outcome == MEMCACHED_SUCCESS) {
    giveBack(std::move(connection));
  } else if (outcome != MEMCACHED_E2BIG && outcome != MEMCACHED_SERVER_MEMORY_ALLOCATION_FAILURE) {
    failWith(memcached_strerror(connection.get(), outcome));
  }
}

Memcached::Connection Memcached::borrow() {
  const std::scoped_lock lock(mutex_);
  if (!idle_.empty()) {
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }
  Connection connection(memcached_create(nullptr), memcached_free);
  memcached_behavior_set(connection.get(), MEMCACHED_BEHAVIOR_CONNECT_TIMEOUT, kTimeout.count());
  memcached_behavior_set(connection.get(), MEMCACHED_BEHAVIOR_POLL_TIMEOUT, kTimeout.count());
  memcached_behavior_set(connection.get(), MEMCACHED_BEHAVIOR_TCP_NODELAY, 1);
  memcached_server_add(connection.get(), host_.c_str(), port_);
  return connection;
}

void Memcached::giveBack(Connection connection) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(connection));
}

void Memcached::failWith(std::string_view problem) {
  // After a restart of the server, each of the other connections would fail once too.
  std::vector<Connection> broken;
  const std::scoped_lock lock(mutex_);
  broken.swap(idle_);
  fail(ErrorKind::Unavailable, "Cannot use memcached at {}:{}: {}", host_, port_, problem);
}

}  // namespace henge
