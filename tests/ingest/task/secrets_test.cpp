#include "ingest/task/secrets.hpp"

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

TEST_CASE("a task's secrets are masked wherever its source keeps them") {
  const auto [given, shown] = GENERATE(table<std::string, std::string>({
      {R"("httpAuthenticationPassword":"x")", R"("httpAuthenticationPassword":"******")"},
      {R"("password":1234)", R"("password":"******")"},
      {R"("secretAccessKey":{"type":"default","password":"x"})",
       R"("secretAccessKey":{"type":"default","password":"******"})"},
      {R"("sessionToken":{"type":"environment","variable":"V"})",
       R"("sessionToken":{"type":"environment","variable":"V"})"},
      {R"("jobProperties":{"fs.s3a.access.key":"x","a.b":"c"})",
       R"("jobProperties":{"fs.s3a.access.key":"******","a.b":"c"})"},
      {R"("requestHeaders":{"type":"x","Cookie":"y"})",
       R"("requestHeaders":{"type":"******","Cookie":"******"})"},
      {R"("uris":["ftp://me:p@ss@host/a@b","https://host/f.csv?sig=x","s3://b/f?.csv"])",
       R"("uris":["ftp://******@host/a@b","https://host/f.csv?******","s3://b/f?.csv"])"},
  }));
  const auto specWith = [](const std::string& members) {
    return R"({"spec":{"ioConfig":{"inputSource":{)" + members + "}}}}";
  };
  CHECK(specWithoutSecrets(specWith(given)) == specWith(shown));
}

TEST_CASE("all else in a task's JSON is shown as it was posted") {
  const std::string spec =
      R"({"dataSchema":{"map":{"token":"a"}},"data":"http://a@b/?c","on":true,"off":null,"n":[1,0.1,"2"]})";
  CHECK(specWithoutSecrets(spec) == spec);
}

std::string supervisorWith(const std::string& properties, const std::string& brokers = "b") {
  return R"({"spec":{"ioConfig":{"consumerProperties":{"bootstrap.servers":")" + brokers + "\"," +
         properties + "}}}}";
}

TEST_CASE("Kafka's secrets are masked, and come back when the masked spec is posted") {
  const auto [given, shown] = GENERATE(table<std::string, std::string>({
      {R"("sasl.jaas.config":"x")", R"("sasl.jaas.config":"******")"},
      {R"("ssl.keystore.key":"x","ssl.key.pem":"y","ssl.key.location":"f")",
       R"("ssl.keystore.key":"******","ssl.key.pem":"******","ssl.key.location":"f")"},
      {R"("ssl.ca.pem":"-----BEGIN PRIVATE KEY-----x")", R"("ssl.ca.pem":"******")"},
      {R"("ssl.key.password":{"type":"default","password":"x"})",
       R"("ssl.key.password":{"type":"default","password":"******"})"},
      {R"("druid.dynamic.config.provider":{"config":{"sasl.password":"x"},"variables":{"sasl.password":"V"}})",
       R"("druid.dynamic.config.provider":{"config":{"sasl.password":"******"},"variables":{"sasl.password":"V"}})"},
  }));
  const auto stored = supervisorWith(given);
  CHECK(specWithoutSecrets(stored) == supervisorWith(shown));
  CHECK(withStoredSecrets(supervisorWith(shown + R"(,"a":1)"), stored) ==
        supervisorWith(given + R"(,"a":1)"));
  CHECK(withStoredSecrets(stored, supervisorWith(R"("sasl.jaas.config":"old")")) == stored);
  CHECK_FAILS(withStoredSecrets(supervisorWith(shown), ""), InvalidInput, "no stored spec");
  CHECK_FAILS(withStoredSecrets(supervisorWith(shown, "other"), stored), InvalidInput, "servers has changed");
}

}  // namespace
}  // namespace henge::test
