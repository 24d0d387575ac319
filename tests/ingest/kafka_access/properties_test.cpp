#include "ingest/kafka_access/properties.hpp"

#include "ingest/kafka_access/jaas.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

KafkaProperties readProperties(const std::string& members) {
  return readConsumerProperties(JsonDocument(R"({"bootstrap.servers": "b", )" + members + "}").root());
}

TEST_CASE("a JAAS config gives its login however it is quoted") {
  const auto [options, password] = GENERATE(table<std::string, std::string>({
      {R"(username="me" password="a b;c=d";)", "a b;c=d"},
      {R"(password='say "x"' username='me' ;)", R"(say "x")"},
      {R"(username="me" password="a\"b\\c\td\101\351\q";)", "a\"b\\c\tdAéq"},
      {"username = me \\\r\n /* ours */ password=s3-cr_t // note", "s3-cr_t"},
      {R"(serviceName="kafka" username="me" password="//é/*";)", "//é/*"},
  }));
  const auto login =
      readJaasLogin("org.apache.kafka.common.security.scram.ScramLoginModule required\n" + options);
  CHECK(login.username == "me");
  CHECK(login.password == password);
}

TEST_CASE("a faulty JAAS config is refused without being quoted") {
  const std::string text =
      GENERATE("hunter2", R"(a.PlainLoginModule required username="me" password="hunter2)",
               R"(a.PlainLoginModule username="me" password="hunter2";)",
               R"(a.PlainLoginModule required password="hunter2";)",
               R"(a.PlainLoginModule required username="me" password="a"hunter2";)");
  CHECK_THROWS_WITH(readJaasLogin(text), Catch::Contains("must read like") && !Catch::Contains("hunter2"));
}

TEST_CASE("Java's properties become librdkafka's, and no others get through") {
  const auto given = readProperties(R"(
      "security.protocol": "sasl_ssl", "sasl.mechanism": " SCRAM-SHA-512", "sasl.kerberos.service.name": "kafka",
      "ssl.endpoint.identification.algorithm": "", "ssl.enabled.protocols": "TLSv1.2", "group.id": "g",
      "fetch.max.bytes": 1024, "fetch.max.wait.ms": "250", "max.poll.records": 9, "debug": "all",
      "value.deserializer": "org.apache.kafka.common.serialization.ByteArrayDeserializer",
      "sasl.jaas.config": "overridden",
      "druid.dynamic.config.provider": {"config": {
          "sasl.jaas.config": "a.ScramLoginModule required username='u' password=' p';"}})");
  CHECK(resolveKafkaProperties(given) == KafkaProperties{{"bootstrap.servers", "b"},
                                                         {"enable.ssl.certificate.verification", "true"},
                                                         {"fetch.max.bytes", "1000000"},
                                                         {"fetch.wait.max.ms", "250"},
                                                         {"group.id", "g"},
                                                         {"sasl.mechanism", "SCRAM-SHA-512"},
                                                         {"sasl.password", " p"},
                                                         {"sasl.username", "u"},
                                                         {"security.protocol", "SASL_SSL"},
                                                         {"ssl.endpoint.identification.algorithm", "none"}});
}

TEST_CASE("a property that cannot work is refused by name when the spec is read") {
  const std::string sasl = R"("security.protocol": "SASL_PLAINTEXT", )";
  const auto [members, phrase] = GENERATE_COPY(table<std::string, std::string>({
      {R"("plugin.library.paths": "x.so")", "[plugin.library.paths]: is not supported"},
      {R"("ssl.engine.location": "x.so")", "[ssl.engine.location]: is not supported"},
      {R"("value.deserializer": "a.Decrypting")", "[value.deserializer]: is not supported"},
      {R"("druid.dynamic.config.provider": {"type": "environment", "variables": {"sasl.kerberos.kinit.cmd": "V"}})",
       "kinit.cmd]: is not supported"},
      {R"("druid.dynamic.config.provider": {"type": "vault"})", "[vault] is not supported"},
      {R"("fetch.min.bytes": "lots")", "must be a whole number, not [lots]"},
      {R"("sasl.password": "******")", "is masked"},
      {R"("security.protocol": "SSL", "ssl.keystore.type": "PKCS11")", "[PKCS11] is not supported"},
      {sasl + R"("sasl.mechanism": "OAUTHBEARER")", "[OAUTHBEARER] is not supported"},
      {sasl + R"("sasl.username": "u", "sasl.password": "p")", "GSSAPI, is not supported"},
      {sasl + R"("sasl.mechanism": "PLAIN")", "[sasl.jaas.config]: is required"},
      {sasl + R"("sasl.jaas.config": "a.Krb5LoginModule required;")", "[Krb5LoginModule] is not supported"},
  }));
  CHECK_FAILS(readProperties(members), InvalidInput, phrase);
}

TEST_CASE("files and variables are read only to connect, and a variable's value is never shown") {
  const std::string tls = R"("security.protocol": "SSL", )";
  const auto [members, phrase] = GENERATE_COPY(table<std::string, std::string>({
      {tls + R"("ssl.truststore.location": "/no/such.jks")", "[/no/such.jks] cannot be read"},
      {tls + R"("ssl.truststore.location": "/")", "[/] cannot be read"},
      {tls + R"("ssl.truststore.certificates": "words")", "the text is not JKS, PKCS12 or PEM"},
      {tls + R"("ssl.key.password": {"type": "environment", "variable": "HENGE_UNSET"})",
       "[HENGE_UNSET] is not set"},
      {R"("druid.dynamic.config.provider": {"type": "environment", "variables": {"security.protocol": "PATH"}})",
       "]: the value of the variable [PATH] is not supported"},
  }));
  const auto given = readProperties(members);
  CHECK_FAILS(resolveKafkaProperties(given), InvalidInput, phrase);
}

}  // namespace
}  // namespace henge::test
