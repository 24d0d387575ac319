#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "query/expression/registry.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

TEST_CASE("The page on expressions lists each function that users can call, and no other") {
  std::ostringstream text;
  text << std::ifstream(std::filesystem::path(__FILE__).parent_path() / "../../../docs/expressions.md")
              .rdbuf();
  const auto page = lowerCase(text.str());
  for (const auto& [name, function] : expression::allFunctions()) {
    INFO(name);
    CHECK((page.find(fmt::format("`{}(", name)) == std::string::npos) == function.isInternal);
  }
}

}  // namespace
}  // namespace henge::test
