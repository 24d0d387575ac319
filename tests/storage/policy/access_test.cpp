#include <catch2/catch.hpp>

#include "tests/storage/policies.hpp"

namespace henge::test {
namespace {

bool isInRange(std::string_view range, std::string_view address) {
  return IpRange::parse(range).contains(parseIpAddress(address).value());
}

TEST_CASE("admin includes reading and writing, and neither of those the other") {
  const Rights rights{{{"a"}}, {{"b"}}, {{"team_*"}}};
  CHECK(rights.allow(Right::Read, "a"));
  CHECK(!rights.allow(Right::Read, "A"));
  CHECK(!rights.allow(Right::Read, "ab"));
  CHECK(!rights.allow(Right::Write, "a"));
  CHECK(!rights.allow(Right::Read, "b"));
  CHECK(!rights.allow(Right::Admin, "b"));
  CHECK(rights.allow(Right::Read, "team_x"));
  CHECK(rights.allow(Right::Write, "team_"));
  CHECK(!rights.allow(Right::Read, "*"));
  CHECK(!rights.isClusterAdmin());
  CHECK(!rights.has(Privilege::Sources));
  CHECK(Rights::all().has(Privilege::Sources));
}

TEST_CASE("a range ends at its prefix") {
  CHECK(isInRange("10.0.0.0/9", "10.127.255.255"));
  CHECK(!isInRange("10.0.0.0/9", "10.128.0.0"));
  CHECK(isInRange("10.1.2.3/8", "10.0.0.1"));
  CHECK(isInRange("10.0.0.1", "::ffff:10.0.0.1"));
  CHECK(!isInRange("10.0.0.1", "10.0.0.0"));
  CHECK(isInRange("0.0.0.0/0", "255.1.1.1"));
  CHECK(!isInRange("0.0.0.0/0", "::1"));
  CHECK(isInRange("2001:db8::/33", "2001:db8:7fff::1"));
  CHECK(!isInRange("2001:db8::/33", "2001:db8:8000::"));
  for (const auto* bad : {"", "10", "10.0.0/8", "10.0.0.0/33", "10.0.0.0/", "10.0.0.0/-1", "::/129",
                          "localhost", "10.0.0.1:80"}) {
    CHECK_THROWS_WITH(IpRange::parse(bad), Catch::Contains("is no address"));
  }
}

TEST_CASE("the client is the nearest sender that is no named proxy") {
  const auto networks = policyOf({{"networks/proxies", R"({"addresses": ["10.0.0.0/24"]})"}}).networks;
  CHECK(networks.clientOf({"8.8.8.8", "1.1.1.1"}) == "8.8.8.8");
  CHECK(networks.clientOf({"8.8.8.8", "nonsense"}) == "8.8.8.8");
  CHECK(networks.clientOf({"10.0.0.1", ""}) == "10.0.0.1");
  CHECK(networks.clientOf({"10.0.0.1", "forged, 2.2.2.2:5000, 10.0.0.2"}) == "2.2.2.2");
  CHECK(networks.clientOf({"10.0.0.1", "[2001:db8::1]:443"}) == "2001:db8::1");
  CHECK_THROWS_WITH(networks.clientOf({"10.0.0.1", "1.1.1.1, unknown"}), Catch::Contains("[unknown]"));
}

TEST_CASE("a place must be a listed one, or lie under one") {
  const auto sources =
      policyOf({{"sources/a", R"({"places": ["/srv/in", "https://data.example.com", "s3://bucket/team/"]})"}})
          .sources;
  for (const auto* place : {"/srv/in", "/srv/in/a..b.csv", "/srv/in/*/x",
                            "https://data.example.com/100%25.csv", "s3://bucket/team/*"}) {
    CAPTURE(place);
    CHECK(sources.contain(place, "ann"));
  }
  for (const auto* place :
       {"/srv/inner", "/srv/in*", "/srv/in/..", "/srv/in/../x", "srv/in/x", "https://data.example.com.test/",
        "https://data.example.com:8443/", "http://data.example.com/", "https://data.example.com/%2E%2e/x",
        "https://data.example.com/%252e%252e/x", "s3://bucket/team*"}) {
    CAPTURE(place);
    CHECK(!sources.contain(place, "ann"));
  }
}

TEST_CASE("an entry that cannot be read is named, and a secret is not shown") {
  CHECK_THROWS_WITH(policyOf({{"sources/a", R"({"places": ["data/in"]})"}}),
                    Catch::Contains("sources/a") && Catch::Contains("absolute"));
  CHECK_THROWS_WITH(policyOf({{"clusters/b", R"({"url": "https://me:pw@b.test"})"}}),
                    !Catch::Contains("pw@"));
  CHECK(policyOf({{"clusters/b", R"({"url": "https://b.test/henge//"})"}}).clusters.at("b").url ==
        "https://b.test/henge");
  CHECK(shownPolicyEntry(R"({"url":"u","token":"t"})") == R"({"url":"u","token":"<masked>"})");
}

}  // namespace
}  // namespace henge::test
