// Which addresses may use which routes.
#pragma once

#include <array>
#include <map>

#include "base/json_reader.hpp"

namespace henge {

enum class RouteGroup : std::uint8_t { Query, Ingest, Admin, Monitor };

std::string_view nameOf(RouteGroup group);

/// An IPv4 address is held as the IPv6 one that it maps to.
using IpAddress = std::array<unsigned char, 16>;

/// Null unless the text is an address, perhaps with a port as proxies add it.
std::optional<IpAddress> parseIpAddress(std::string_view text);

bool isLoopbackAddress(std::string_view text);

struct IpRange {
  IpAddress first{};
  std::size_t prefixBits = 0;

  /// CIDR, or one address. Throws InvalidInput.
  static IpRange parse(std::string_view text);

  [[nodiscard]] bool contains(const IpAddress& address) const;
};

/// Where a request comes from, as its connection and its X-Forwarded-For say.
struct Provenance {
  std::string peer{};
  std::string forwardedFor{};
};

class Networks {
 public:
  /// The name is that of a group, or "proxies". Throws InvalidInput.
  void add(const std::string& name, const JsonField& root);

  /// The nearest sender that is no named proxy. Throws InvalidInput if a proxy names no address.
  [[nodiscard]] std::string clientOf(const Provenance& provenance) const;

  /// A group without a list admits every address.
  [[nodiscard]] bool admit(RouteGroup group, std::string_view address) const;

 private:
  std::map<RouteGroup, std::vector<IpRange>> allowed_;
  std::vector<IpRange> proxies_;
};

}  // namespace henge
