// The first line says what kind of spec follows. A spec is only read: nothing that it names is opened.
#include "ingest/compact/compaction_config.hpp"
#include "ingest/task/secrets.hpp"
#include "ingest/task/task.hpp"
#include "ingest/tranquility/translation.hpp"
#include "storage/retention/rules.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace henge::fuzz {
namespace {

void readSpec(std::string_view kind, const std::string& spec) {
  if (kind == "task") {
    describeTask(spec, IngestContext::kDefaultMaxTimeChunks);
    const auto masked = specWithoutSecrets(spec);
    expectSame(specWithoutSecrets(masked), masked, "Masking twice changes nothing");
  } else if (kind == "supervisor") {
    readStreamSpec(spec);
    withStoredSecrets(specWithoutSecrets(spec), spec);
  } else if (kind == "tranquility") {
    translateTranquility(spec, "config.yaml");
  } else if (kind == "rules") {
    const auto written = writeRules(readRules(spec));
    expect(succeeds([&] { expectSame(writeRules(readRules(written)), written, "Rules read back"); }),
           "Written rules can be read", written);
  } else {
    readCompactionConfig(spec);
  }
}

}  // namespace

Target specTarget() {
  return {"spec", Target::Form::Text, [](std::string_view input) {
            const auto kind = takeHead(input);
            withoutJavaScript([&] { readSpec(kind, std::string(input)); });
          }};
}

}  // namespace henge::fuzz
