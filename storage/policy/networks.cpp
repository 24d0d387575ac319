#include "storage/policy/networks.hpp"

#include <arpa/inet.h>

#include "storage/policy/fields.hpp"

namespace henge {
namespace {

constexpr std::size_t kAddressBits = 128;
constexpr std::size_t kMappedPrefixBits = 96;

bool isVersion4(std::string_view text) {
  return text.find(':') == std::string_view::npos;
}

std::optional<IpAddress> parseBareAddress(std::string_view text) {
  IpAddress address{};
  const auto full = fmt::format("{}{}", isVersion4(text) ? "::ffff:" : "", text);
  return !text.empty() && inet_pton(AF_INET6, full.c_str(), address.data()) == 1 &&
                 !(isVersion4(text) && text.find('.') == std::string_view::npos)
             ? std::optional(address)
             : std::nullopt;
}

std::string_view withoutPortOrZone(std::string_view text) {
  if (text.starts_with('[')) {
    text = text.substr(1, text.find(']') - 1);
  } else if (std::ranges::count(text, ':') == 1) {
    text = text.substr(0, text.find(':'));
  }
  return text.substr(0, text.find('%'));
}

bool isWithin(const std::vector<IpRange>& ranges, std::string_view text) {
  const auto address = ranges.empty() ? std::nullopt : parseIpAddress(text);
  return address &&
         std::ranges::any_of(ranges, [&](const IpRange& range) { return range.contains(*address); });
}

}  // namespace

std::string_view nameOf(RouteGroup group) {
  constexpr std::array kNames{"query", "ingest", "admin", "monitor"};
  return kNames.at(static_cast<std::size_t>(group));
}

std::optional<IpAddress> parseIpAddress(std::string_view text) {
  return parseBareAddress(withoutPortOrZone(text));
}

bool isLoopbackAddress(std::string_view text) {
  static const std::vector kLoopback{IpRange::parse("127.0.0.0/8"), IpRange::parse("::1")};
  return isWithin(kLoopback, text);
}

IpRange IpRange::parse(std::string_view text) {
  const auto host = text.substr(0, text.find('/'));
  const auto first = parseBareAddress(host);
  const auto hiddenBits = isVersion4(host) ? kMappedPrefixBits : 0;
  const auto mostBits = static_cast<std::int64_t>(kAddressBits - hiddenBits);
  const auto bits = host == text ? mostBits : parseLong(text.substr(host.size() + 1)).value_or(-1);
  if (!first || bits < 0 || bits > mostBits) {
    fail(ErrorKind::InvalidInput, "[{}] is no address, and no range such as 10.0.0.0/8", excerpt(text));
  }
  return {*first, hiddenBits + static_cast<std::size_t>(bits)};
}

bool IpRange::contains(const IpAddress& address) const {
  const auto wholeBytes = prefixBits / 8;
  return std::equal(first.begin(), first.begin() + wholeBytes, address.begin()) &&
         (prefixBits % 8 == 0 ||
          static_cast<unsigned>(first.at(wholeBytes) ^ address.at(wholeBytes)) >> (8 - prefixBits % 8) == 0);
}

void Networks::add(const std::string& name, const JsonField& root) {
  refuseOtherKeys(root, {"addresses", "comment"});
  std::vector<IpRange> ranges;
  for (const auto& item : root["addresses"].required().items()) {
    ranges.push_back(item.parsed([](std::string_view text) { return IpRange::parse(trim(text)); }));
  }
  if (name == "proxies") {
    proxies_ = std::move(ranges);
    return;
  }
  for (const auto group : {RouteGroup::Query, RouteGroup::Ingest, RouteGroup::Admin, RouteGroup::Monitor}) {
    if (name == nameOf(group)) {
      allowed_[group] = std::move(ranges);
      return;
    }
  }
  fail(ErrorKind::InvalidInput, "The networks are query, ingest, admin, monitor and proxies, not [{}]", name);
}

std::string Networks::clientOf(const Provenance& provenance) const {
  std::string_view sender = provenance.peer;
  auto earlier = trim(provenance.forwardedFor);
  while (!earlier.empty() && isWithin(proxies_, sender)) {
    const auto comma = earlier.rfind(',');
    const auto last = trim(earlier.substr(comma + 1));
    if (!parseIpAddress(last)) {
      fail(ErrorKind::InvalidInput, "X-Forwarded-For has [{}], which is no address", excerpt(last));
    }
    sender = withoutPortOrZone(last);
    earlier = earlier.substr(0, comma == std::string_view::npos ? 0 : comma);
  }
  return std::string(sender);
}

bool Networks::admit(RouteGroup group, std::string_view address) const {
  const auto found = allowed_.find(group);
  return found == allowed_.end() || isWithin(found->second, address);
}

}  // namespace henge
