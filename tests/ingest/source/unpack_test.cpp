#include <archive.h>
#include <archive_entry.h>

#include "tests/ingest/source/reading.hpp"

namespace henge::test {
namespace {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

/// A path that ends in a slash is a folder.
std::string written(int format, int filter, const NamedTexts& files) {
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_set_format(writer.get(), format);
  archive_write_add_filter(writer.get(), filter);
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  std::string bytes(4 * kMiB, '\0');
  std::size_t used = 0;
  REQUIRE(archive_write_open_memory(writer.get(), bytes.data(), bytes.size(), &used) == ARCHIVE_OK);
  for (const auto& [path, text] : files) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), path.c_str());
    archive_entry_set_filetype(entry.get(), path.ends_with('/') ? AE_IFDIR : AE_IFREG);
    archive_entry_set_size(entry.get(), std::ssize(text));
    REQUIRE(archive_write_header(writer.get(), entry.get()) == ARCHIVE_OK);
    archive_write_data(writer.get(), text.data(), text.size());
  }
  REQUIRE(archive_write_close(writer.get()) == ARCHIVE_OK);
  return bytes.substr(0, used);
}

std::string compressed(int filter, const std::string& text) {
  return written(ARCHIVE_FORMAT_RAW, filter, {{"text", text}});
}

std::string zipped(const NamedTexts& files) {
  return written(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, files);
}

NamedTexts membersOf(const std::string& name, const std::string& bytes, std::size_t bufferBytes = 4 * kKiB) {
  InputFile file = inlineFile(bytes);
  file.name = name;
  const auto unpacked = unpack(file);
  NamedTexts members;
  while (const auto member = unpacked->nextMember()) {
    members.emplace_back(*member, readToEnd(*unpacked, bufferBytes));
  }
  return members;
}

std::string numberedRows(std::uint64_t count) {
  std::string text;
  for (std::uint64_t row = 0; row < count; ++row) {
    text += fmt::format("{},{:x}\n", row, row * 0x9E3779B97F4A7C15);
  }
  return text;
}

const std::vector<std::pair<std::string, int>> kCompressions{{"rows.gz", ARCHIVE_FILTER_GZIP},
                                                             {"rows.bz2", ARCHIVE_FILTER_BZIP2},
                                                             {"rows.xz", ARCHIVE_FILTER_XZ},
                                                             {"rows.zst", ARCHIVE_FILTER_ZSTD}};

TEST_CASE("each compression is told by its bytes, and may hold several streams") {
  const auto [name, filter] = GENERATE(from_range(kCompressions));
  CAPTURE(name);
  const auto large = numberedRows(30'000);
  const auto two = compressed(filter, "a\n") + compressed(filter, "b\n");
  CHECK((membersOf("rows", compressed(filter, large)) == NamedTexts{{"rows", large}}));
  CHECK(membersOf(name, two, 1) == NamedTexts{{name, "a\nb\n"}});
  CHECK(membersOf(name, two + std::string(1000, '\0')) == NamedTexts{{name, "a\nb\n"}});
  CHECK(membersOf("rows", compressed(filter, "")) == NamedTexts{{"rows", ""}});
  CHECK_FAILS(membersOf(name, two + "c\n"), InvalidInput, "damaged or cut short");
  CHECK_FAILS(membersOf(name, two + std::string(7, '\0') + two), InvalidInput, "damaged or cut short");
}

TEST_CASE("text is read as it is, whatever its name or its first letters") {
  for (const std::string text : {"", "a,b\n", "PK,name\n", "BZh91AY&SY,b\n"}) {
    CHECK(membersOf("rows.csv", text) == NamedTexts{{"rows.csv", text}});
  }
  CHECK(membersOf("rows.csv.gz", "a,b\n") == NamedTexts{{"rows.csv.gz", "a,b\n"}});
}

TEST_CASE("a packed file that is cut anywhere fails by name") {
  const auto rows = numberedRows(10);
  NamedTexts files{{"rows.zip", zipped({{"a", rows}, {"b", rows}})},
                   {"rows.tgz", written(ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP, {{"a", rows}})}};
  for (const auto& [name, filter] : kCompressions) {
    files.emplace_back(name, compressed(filter, rows));
  }
  for (const auto& [name, bytes] : files) {
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      CAPTURE(name, size);
      CHECK_FAILS(membersOf(name, bytes.substr(0, size)), InvalidInput, name + "] is damaged or cut short");
    }
  }
}

TEST_CASE("a tar that is cut, even between its files, fails by name") {
  const auto bytes = written(ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_NONE, {{"a", "1\n"}, {"b", "2\n"}});
  for (std::size_t size = 0; size <= 2048; size += 128) {
    CAPTURE(size);
    CHECK_FAILS(membersOf("rows.tar", bytes.substr(0, size)), InvalidInput,
                "[rows.tar] is damaged or cut short");
  }
}

TEST_CASE("a flipped bit fails by name, or is in a part that says nothing of the text") {
  const auto rows = numberedRows(10);
  // libarchive writes zstd without the checksum that the zstd program adds.
  const NamedTexts files{{"rows.gz", compressed(ARCHIVE_FILTER_GZIP, rows + rows)},
                         {"rows.bz2", compressed(ARCHIVE_FILTER_BZIP2, rows + rows)},
                         {"rows.xz", compressed(ARCHIVE_FILTER_XZ, rows + rows)},
                         {"rows.zip", zipped({{"a", rows}, {"b", rows}})}};
  for (const auto& [name, bytes] : files) {
    for (std::size_t bit = 0; bit < bytes.size() * 8; bit += 3) {
      CAPTURE(name, bit);
      auto damaged = bytes;
      damaged[bit / 8] ^= 1 << (bit % 8);
      try {
        std::string text;
        for (const auto& member : membersOf(name, damaged)) {
          text += member.second;
        }
        CHECK(text == rows + rows);
      } catch (const Error& error) {
        CHECK_THAT(error.what(), Catch::Contains(name));
      }
    }
  }
}

TEST_CASE("an archive gives each of its files, without what file managers add") {
  const NamedTexts files{{"day/", ""},
                         {"day/a.csv", "1"},
                         {"day/.DS_Store", "x"},
                         {"__MACOSX/day/._a.csv", "x"},
                         {"b.csv.gz", compressed(ARCHIVE_FILTER_GZIP, "2")},
                         {"c.zip", zipped({{"d.csv", "3"}})}};
  const NamedTexts wanted{{"all!day/a.csv", "1"}, {"all!b.csv.gz", "2"}, {"all!c.zip!d.csv", "3"}};
  CHECK(membersOf("all", zipped(files)) == wanted);
  CHECK(membersOf("all", written(ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_XZ, files)) == wanted);
}

TEST_CASE("what cannot be rows is refused as what it is") {
  CHECK_FAILS(membersOf("none.zip", zipped({})), InvalidInput, "[none.zip] holds no files");
  CHECK_FAILS(membersOf("Book.XLSX", zipped({{"xl/workbook.xml", "<a/>"}})), InvalidInput, "save it as CSV");
  std::string nested = "a\n";
  for (int layer = 0; layer < 5; ++layer) {
    nested = compressed(ARCHIVE_FILTER_GZIP, nested);
  }
  CHECK_FAILS(membersOf("nested", nested), ResourceLimit, "limit of 4 layers");
}

}  // namespace
}  // namespace henge::test
