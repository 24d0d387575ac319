// Who sent a request, and what they may do. It never changes, so any thread may ask.
#pragma once

#include <memory>

#include "storage/policy/networks.hpp"
#include "storage/policy/rights.hpp"

namespace henge {
struct Policy;
struct TaskEntry;
}  // namespace henge

namespace henge::http {

struct Caller {
  /// Of the token. Empty for a caller who has shown no valid one, and so has no rights.
  std::string name{};
  /// Behind the proxies that are trusted. Empty within the process.
  std::string address{};
  Provenance provenance{};
  Rights rights{};
  /// As of the request. Never null.
  std::shared_ptr<const Policy> policy{};

  [[nodiscard]] bool may(Right right, std::string_view datasource) const {
    return rights.allow(right, datasource);
  }
  [[nodiscard]] bool mayRead(std::string_view datasource) const { return may(Right::Read, datasource); }
  /// Its spec, log and errors may quote rows of all that it reads and writes.
  [[nodiscard]] bool maySee(const TaskEntry& task) const;

  // These throw Forbidden, in words that do not tell whether the datasource exists.
  void require(Right right, std::string_view datasource) const;
  void require(Privilege privilege, std::string_view purpose) const;
  /// On any datasource at all.
  void requireSomeWrite() const;
  void requireClusterAdmin(std::string_view purpose) const;
};

using CallerPtr = std::shared_ptr<const Caller>;

}  // namespace henge::http
