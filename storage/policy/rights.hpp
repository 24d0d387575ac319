// What the holder of a token may do.
#pragma once

#include <set>

#include "base/json_reader.hpp"

namespace henge {

/// On a datasource. Admin includes the others, but Write does not include Read.
enum class Right : std::uint8_t { Read, Write, Admin };

/// Not tied to a datasource.
enum class Privilege : std::uint8_t { Monitor, Sources, JavaScript };

std::string_view nameOf(Right right);
std::string_view nameOf(Privilege privilege);

/// Names of datasources or callers. One that ends in a star stands for all that begin so.
struct NamePatterns {
  std::vector<std::string> patterns{};

  /// None if the field is absent.
  static NamePatterns read(const JsonField& field);

  [[nodiscard]] bool matches(std::string_view name) const;
  [[nodiscard]] bool matchesAll() const;
};

struct Rights {
  NamePatterns read{};
  NamePatterns write{};
  NamePatterns admin{};
  std::set<Privilege> privileges{};

  static Rights all() { return {.admin = {{"*"}}}; }

  [[nodiscard]] bool allow(Right right, std::string_view datasource) const;
  /// The admin of every datasource is that of the cluster, and has every privilege.
  [[nodiscard]] bool isClusterAdmin() const { return admin.matchesAll(); }
  [[nodiscard]] bool has(Privilege privilege) const {
    return isClusterAdmin() || privileges.contains(privilege);
  }
};

}  // namespace henge
