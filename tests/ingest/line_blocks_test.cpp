#include "ingest/format/line_blocks.hpp"

#include <zlib.h>

#include "ingest/source/unpack.hpp"
#include "tests/ingest/loading.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

struct LocalInput {
  std::optional<Path> folder{};
  std::string pattern{};
  std::vector<Path> files{};
};

struct InputFiles {
  std::string gzipped(std::string_view text) const {
    const auto path = folder.path() / "packed";
    auto* file = gzopen(path.c_str(), "wb");
    gzfwrite(text.data(), 1, text.size(), file);
    gzclose(file);
    return std::string(localFileSystem().map(path).bytes());
  }

  static std::vector<LineBlock> blocksOf(const LocalInput& input, std::size_t blockBytes) {
    const auto folder = input.folder ? fmt::format(R"("baseDir": "{}", "filter": "{}",)",
                                                   input.folder->string(), input.pattern)
                                     : "";
    const auto files = input.files.empty() ? "" : fmt::format(R"("{}")", input.files[0].string());
    const JsonDocument spec(fmt::format(R"({{"type": "local", {} "files": [{}]}})", folder, files));
    Loader loader;
    std::vector<LineBlock> blocks;
    for (const auto& file : readInputSource(spec.root())(loader.context())) {
      const auto stream = unpack(file);
      LineBlocks source(*stream, stream->nextMember().value(), blockBytes);
      while (auto block = source.next()) {
        blocks.push_back(std::move(*block));
      }
    }
    return blocks;
  }

  static std::string textOf(const LocalInput& input, std::size_t blockBytes = 64 * kKiB) {
    std::string text;
    for (const auto& block : blocksOf(input, blockBytes)) {
      text += block.text();
    }
    return text;
  }

  LocalInput fileOf(std::string_view bytes) const {
    return {.files = {writeFile(folder.path() / "events.json", bytes)}};
  }

  TemporaryFolder folder;
};

TEST_CASE_METHOD(InputFiles, "blocks of any size hold whole lines, and know their numbers") {
  const Lines lines{"1\n", "two\r\n", "\r\n", "4\r", "\r", "a longer sixth line\n",
                    "\n",  "8\r\n",   "9\r",  "last"};
  std::string text;
  std::map<std::size_t, std::int64_t> lineAt;
  for (const auto& line : lines) {
    lineAt.emplace(text.size(), lineAt.size() + 1);
    text += line;
  }
  for (const auto& bytes : {text, gzipped(text), gzipped(text.substr(0, 6)) + gzipped(text.substr(6))}) {
    const auto input = fileOf(bytes);
    for (std::size_t blockBytes = 1; blockBytes <= text.size() + 1; ++blockBytes) {
      CAPTURE(blockBytes);
      std::string read;
      for (const auto& block : blocksOf(input, blockBytes)) {
        CHECK(block.firstLine == lineAt[read.size()]);
        read += block.text();
      }
      CHECK(read == text);
    }
  }
}

TEST_CASE_METHOD(InputFiles, "gzip that is cut anywhere, or damaged, fails and names the file") {
  auto packed = gzipped("{\"t\": 1}\n{\"t\": 2}\n");
  for (std::size_t size = 2; size < packed.size(); ++size) {
    CHECK_FAILS(textOf(fileOf(packed.substr(0, size))), InvalidInput, "events.json");
  }
  packed[packed.size() - 6] ^= 1;
  CHECK_FAILS(textOf(fileOf(packed)), InvalidInput, "damaged or cut short");

  // The text ends just where zlib's buffer does.
  const auto filling = gzipped(std::string(512 * kKiB, '\n'));
  CHECK(textOf(fileOf(filling)).size() == 512 * kKiB);
  CHECK_FAILS(textOf(fileOf(filling.substr(0, filling.size() - 8))), InvalidInput, "damaged or cut short");
}

TEST_CASE_METHOD(InputFiles, "a file of another kind is refused as what it is") {
  using namespace std::string_literals;
  CHECK_FAILS(textOf(fileOf("\xFF\xFE{\0"s)), InvalidInput, "save it as UTF-8");
  CHECK_FAILS(textOf(fileOf("{\0\"\0"s)), InvalidInput, "save it as UTF-8");
  CHECK_FAILS(textOf(fileOf("PAR1\x15")), InvalidInput, "Parquet");
  CHECK_FAILS(textOf(fileOf("\xD0\xCF\x11\xE0")), InvalidInput, "spreadsheet");
}

TEST_CASE_METHOD(InputFiles, "a line has a limit") {
  CHECK_FAILS(textOf(fileOf("{}\n" + std::string(LineBlocks::kMaxLineBytes + kMiB, 'x'))), InvalidInput,
              "Line 2 of");
}

}  // namespace
}  // namespace henge::test
