// Functions of IP addresses. An IPv4 address is dotted text or a long.
#include <array>

#include <arpa/inet.h>

#include "base/text.hpp"
#include "query/expression/number_wise.hpp"
#include "query/expression/precompute.hpp"
#include "query/expression/registry.hpp"

namespace henge::expression {
namespace {

using enum ValueType;
using AddressBits = __uint128_t;

constexpr int kIpv4Bits = 32;
constexpr int kIpv6Bits = 128;

std::optional<AddressBits> parseIpAddress(std::string_view text, int bits) {
  std::array<std::uint8_t, kIpv6Bits / 8> bytes{};
  if (text.find('\0') != std::string_view::npos ||
      inet_pton(bits == kIpv4Bits ? AF_INET : AF_INET6, std::string(text).c_str(), bytes.data()) != 1) {
    return std::nullopt;
  }
  AddressBits address = 0;
  for (const auto byte : std::span(bytes).first(bits / 8)) {
    address = (address << 8U) | byte;
  }
  return address;
}

struct Subnet {
  AddressBits address;
  AddressBits mask;

  static Subnet of(const Call& call, int bits) {
    const auto text = call.constantText(1).value_or("null");
    const auto slash = text.find('/');
    const auto address = parseIpAddress(text.substr(0, slash), bits);
    const auto prefix = parseLong(text.substr(slash + 1)).value_or(-1);
    if (!address || prefix < 0 || prefix > bits) {
      call.reject(fmt::format("[{}] is not a subnet such as {}", excerpt(text),
                              bits == kIpv4Bits ? "192.168.0.0/16" : "2001:db8::/32"));
    }
    return {*address, prefix == 0 ? 0 : ~AddressBits{0} << (bits - prefix)};
  }

  [[nodiscard]] bool contains(AddressBits other) const { return ((address ^ other) & mask) == 0; }
};

/// Null for what is no address.
NodePtr bindIpv4Parse(const Call& call) {
  auto address = call.scalar(0);
  if (address->type() == String) {
    return precompute(call.rowWise(Long, {std::move(address)}, [](const Row& row) {
      const auto parsed = parseIpAddress(row.text(0), kIpv4Bits);
      return parsed ? Value(static_cast<std::int64_t>(*parsed)) : Value();
    }));
  }
  if (address->type() != Long) {
    return constantNode({}, Long);
  }
  return numberWise({Long, true}, std::move(address), [](Vector& numbers) {
    numbers.nulls.resize(numbers.longs.size(), 0);
    for (std::size_t row = 0; row < numbers.longs.size(); ++row) {
      numbers.nulls[row] |= numbers.longs[row] >> kIpv4Bits != 0 ? 1 : 0;
    }
  });
}

NodePtr bindIpv4Stringify(const Call& call) {
  return call.rowWise(String, {bindIpv4Parse(call)}, [](const Row& row) -> Value {
    const auto bits = row.integer(0);
    return fmt::format("{}.{}.{}.{}", bits >> 24, (bits >> 16) & 255, (bits >> 8) & 255, bits & 255);
  });
}

NodePtr bindIpv4Match(const Call& call) {
  return numberWise({Long}, bindIpv4Parse(call), [subnet = Subnet::of(call, kIpv4Bits)](Vector& addresses) {
    for (std::size_t row = 0; row < addresses.longs.size(); ++row) {
      addresses.longs[row] = !addresses.isNullAt(row) && subnet.contains(addresses.longs[row]) ? 1 : 0;
    }
    addresses.nulls.clear();
  });
}

NodePtr bindIpv6Match(const Call& call) {
  const auto matches = [subnet = Subnet::of(call, kIpv6Bits)](const Row& row) {
    const auto address = parseIpAddress(row.text(0), kIpv6Bits);
    return truthValue(address && subnet.contains(*address));
  };
  return call.rowWise(Long, {call.as(0, String)}, matches, Nulls::Pass);
}

}  // namespace

Functions addressFunctions() {
  return {
      {"ipv4_parse", {1, 1}, bindIpv4Parse},
      {"ipv4_stringify", {1, 1}, bindIpv4Stringify},
      {"ipv4_match", {2, 2}, bindIpv4Match},
      {"ipv6_match", {2, 2}, bindIpv6Match},
  };
}

}  // namespace henge::expression
