// Files whose checksums match, but which Henge did not write.
#include "segment/format/verification.hpp"

#include "tests/segment/resealing.hpp"
#include "tests/segment/stored_segment.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

/// Its columns are the time, lists of text with bitmaps, and packed numbers.
struct Forgery {
  static constexpr std::size_t kRows = kBlockRows + 40;

  template <class Item>
  Item& firstIn(const format::Section& section) {
    return *reinterpret_cast<Item*>(&file[section.offset]);
  }
  format::BlockHeader& blockOf(std::size_t column) {
    return firstIn<format::BlockHeader>(footer.columns[column].values);
  }
  /// Of the null, which one row holds.
  format::BitmapHeader& bitmap() { return firstIn<format::BitmapHeader>(footer.columns[1].bitmaps); }

  std::string file = [] {
    auto tags = oneToARow(makeValues(kRows, [](auto, auto any) -> Value { return any % 2 ? "a" : "b"; }));
    tags[7] = {"c", Value()};
    const auto times = makeValues(kRows, [](auto row, auto) -> Value { return row * 1000; });
    const auto numbers = makeValues(kRows, [](auto, auto any) -> Value { return any % 100; });
    return segmentBytesOf({kRows,
                           {{"__time", columnOf(ValueType::Long, times)},
                            {"tags", listColumnOf(ValueType::String, tags)},
                            {"n", columnOf(ValueType::Long, numbers)}}});
  }();
  format::Footer footer = format::readFooter(Blob(file), "file");
};

TEST_CASE("A file that breaks a promise of the format is refused, with the promise") {
  const auto [phrase, change] = GENERATE(table<const char*, void (*)(Forgery&)>({
      {"claims 0 rows", +[](Forgery& it) { it.footer.rows = 0; }},
      {"wrong number of blocks", +[](Forgery& it) { it.footer.rows *= 2; }},
      {"does not fit its header", +[](Forgery& it) { ++it.footer.rows; }},
      {"no column of times", +[](Forgery& it) { it.footer.columns[0].name = "time"; }},
      {"comes twice", +[](Forgery& it) { it.footer.columns[2].name = "tags"; }},
      {"only text may have", +[](Forgery& it) { it.footer.columns[2].shape.multiValue = true; }},
      {"misplaced section", +[](Forgery& it) { ++it.blockOf(2).data.offset; }},
      {"does not fit its header", +[](Forgery& it) { it.blockOf(2).width = 32; }},
      {"does not fit its header", +[](Forgery& it) { it.blockOf(2).encoding = format::Encoding::RunLength; }},
      {"nulls that it denies", +[](Forgery& it) { it.blockOf(2).hasNulls = 1; }},
      {"other bounds", +[](Forgery& it) { --it.blockOf(2).most; }},
      {"other bounds", +[](Forgery& it) { --it.footer.columns[2].most; }},
      {"is not sorted",
       +[](Forgery& it) {
         it.footer.columns[0].name = "time";
         it.footer.columns[2].name = "__time";
       }},
      {"its dictionary lacks", +[](Forgery& it) { ++it.blockOf(1).base; }},
      {"its dictionary lacks", +[](Forgery& it) { it.footer.columns[1].shape.nullable = false; }},
      {"of another size", +[](Forgery& it) { it.footer.columns[1].dictionary.textBytes = UINT32_MAX; }},
      {"impossible size", +[](Forgery& it) { it.footer.columns[1].dictionary.pages[0].rawSize = INT32_MAX; }},
      {"bitmap of other rows", +[](Forgery& it) { ++it.bitmap().rows; }},
      {"bitmap of other rows",
       +[](Forgery& it) { it.file[it.bitmap().bitmap.offset + it.bitmap().bitmap.size - 1] = '\x7F'; }},
  }));
  Forgery forgery;
  CHECK(format::verifySegment(Blob(resealed(forgery.file, forgery.footer)), "file").rows == Forgery::kRows);
  change(forgery);
  CHECK_FAILS(format::verifySegment(Blob(resealed(forgery.file, forgery.footer)), "file"), Corrupt, phrase);
}

}  // namespace
}  // namespace henge::test
