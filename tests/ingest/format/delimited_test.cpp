#include "tests/ingest/format/reading.hpp"
#include "tests/ingest/loading.hpp"

namespace henge::test {
namespace {

FormatReading csvWithHeader(std::string_view more = "") {
  return FormatReading(fmt::format(R"("type": "csv", "findColumnsFromHeader": true{})", more));
}

FormatReading csvWithColumns(std::string_view more = "") {
  return FormatReading(fmt::format(R"("type": "csv", "columns": ["t", "a", "b"]{})", more));
}

TEST_CASE("quoted CSV cells hold delimiters, quotes and lines, and only an unquoted empty one is null") {
  CHECK(csvWithHeader().file(
            "t,a,b\n1,\"x,y\",\"say \"\"hi\"\"\"\n2,\"up\r\n\ndown\",5\" disk\n3,,\"\"\n4, x ,y") ==
        Events{"2: t=1 a=x,y b=say \"hi\"", "3: t=2 a=up\r\n\ndown b=5\" disk",
               "6: t=3 b=", "7: t=4 a= x  b=y"});
}

TEST_CASE("cells of any length end where they should, with quotes or without") {
  for (std::size_t length = 1; length < 140; ++length) {
    const std::string cell(length, 'x');
    CAPTURE(length);
    CHECK(csvWithColumns().messages({fmt::format("1,{0},\"{0}\"\r\n2,\"{0},\"\"\",{0}\"{0}", cell)}) ==
          Events{fmt::format("0: t=1 a={0} b={0}", cell), fmt::format("0: t=2 a={0},\" b={0}\"{0}", cell)});
    CHECK(csvWithColumns(R"(, "delimiter": "||")").messages({fmt::format("1||{0}|y||\"{0}\"", cell)}) ==
          Events{fmt::format("0: t=1 a={0}|y b={0}", cell)});
  }
}

TEST_CASE("quotes within cells do not hide a later cell that spans lines") {
  CHECK(csvWithColumns().file("1,x\"y\",\"up\ndown\"\n2,5\",\",\n\"\n3,\"z\",\"\"\"\n\"\n4,\"\",\"w\"\n") ==
        Events{"1: t=1 a=x\"y\" b=up\ndown", "3: t=2 a=5\" b=,\n", "5: t=3 a=z b=\"\n", "7: t=4 a= b=w"});
}

TEST_CASE("a table as people save it reads like the clean one") {
  for (const auto* text : {
           "t,a,b\n1,x,y\n2,z,w\n",
           "\xEF\xBB\xBF\"t\",\"a\",\"b\"\r\n\"1\",\"x\",\"y\"\r\n2,z,w",
           "t,a,b\r1,x,y\r2,z,w\r",
           "t;a;b\n1;x;y\n2;z;w\n",
           "t\ta\tb\n1\tx\ty\n2\tz\tw\n",
           "sep=|\nt|a|b\n1|x|y\n2|z|w\n",
           "\n,,\nt,a,b\n\n1,x,y\n,,\n  \n2,z,w\n,,\n",
           "Sales\nExported today,,\n\nt,a,b\n1,x,y\n2,z,w\n",
           "Sales, by day\nt;a;b\n1;x;y\n2;z;w\n",
           "t\u00A0,\u200Ba,b\u3000\n1,x,y\n2,z,w\n",
           " t ,a , b\n1,x,y\n2,z,w\n",
           "t,a,b,,\n1,x,y,,\n2,z,w,,\n",
           "t,a,b\n1,x,y,\n2,z,w,\n",
           "t,a,b\n1,x,y\n\xEF\xBB\xBFt,a,b\n2,z,w\n",
           "t, a, b\n1, x, \"y\"\n2, z, w\n",
       }) {
    CAPTURE(text);
    CHECK(withoutPlaces(csvWithHeader().file(text)) == Events{"t=1 a=x b=y", "t=2 a=z b=w"});
    CHECK(withoutPlaces(csvWithColumns().file(text)) == Events{"t=1 a=x b=y", "t=2 a=z b=w"});
  }
}

TEST_CASE("a table that is in doubt fails, with the cause and the remedy") {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"t,a,a\n1,x,y\n", "Line 1 of [input] reads [t,a,a]. The header has [a] twice"},
           {"Sales\nday,a,b\n1,x,y\n2,z,w\n", "set skipHeaderRows"},
           {"Sales report,\na,b\nx,1\ny,2\n", "set skipHeaderRows"},
           {"Sales,2024,\na,b,c\nx,1,2\n", "set skipHeaderRows"},
           {"Error: export failed\n", "reads [Error: export failed]. It is the only row"},
           {"2024-01-01,x,1\n", "If it is data, set columns"},
           {"t,a,b\n1,x,y\nt,qty,a\n2,w,z\n", "line 3: This header has other columns"},
           {"t,a,b\n1,x,y\nt,c,d\n2,w,z\n", "line 3: This header has other columns"},
           {"day;a;b\n1;x;y\n", R"(separated by ";", not ","; set delimiter)"},
           {"t,\"a,b\n1,x,y\n", "quote in the header is not closed"},
           {"t,caf\xE9\n1,x\n", "save it as UTF-8"},
           {"t,a\n1,x\n2,caf\xE9\n", "input, line 3: The text is not UTF-8"},
           {"\xFF\xFEt", "UTF-16"},
           {"t;a\n1;2,5\n", "[2,5] may have a decimal comma. If it has, set decimalSeparator"},
           {"t,a,b\n1,x,y\nt,b,a\n2,w,z\n", "columns in another order"},
           {"{\"t\": 1}\n", "set the inputFormat's type to json"},
       }) {
    CAPTURE(text);
    CHECK_FAILS(csvWithHeader().file(text), InvalidInput, message);
  }
  CHECK_FAILS(csvWithColumns().file("t,b,a\n1,y,x\n"), InvalidInput, "columns in another order");
  CHECK_FAILS(csvWithColumns().file("t,qty,a\n1,y,x\n"), InvalidInput, "columns in another order");
}

TEST_CASE("a header with no rows below it is an empty table") {
  CHECK(csvWithHeader().file("t,c\n").empty());
  CHECK(csvWithHeader().file("a,c\n").empty());
}

TEST_CASE("skipHeaderRows hides neither a header in another order nor a file that is no table") {
  auto skipping = csvWithColumns(R"(, "skipHeaderRows": 1)");
  CHECK_FAILS(skipping.file("t,b,a\n1,y,x\n"), InvalidInput, "drops [t,b,a] from [input]");
  CHECK_FAILS(skipping.file("t;qty;a\n1;y;x\n"), InvalidInput, "columns in another order");
  CHECK_FAILS(skipping.file("<html>Please log in</html>"), InvalidInput, "It begins: <html>");
  CHECK(withoutProblems(skipping.messages({"t,b,a\n1,y,x", "t,a,b\n1,x,y"})) ==
        Events{"0: bad", "1: t=1 a=x b=y"});
  CHECK(skipping.file("t,a,a\n1,x,y\n") == Events{"2: t=1 a=x b=y"});
  CHECK(skipping.file("day,page,size\n1,b,a\n") == Events{"2: t=1 a=b b=a"});
  CHECK(skipping.file("day,page,size\n").empty());
}

TEST_CASE("a name keeps the spaces that the spec gives it") {
  CHECK(csvWithHeader().file("t,wide ,a \n1,x,y\n") == Events{"2: t=1 wide =x a=y"});
}

TEST_CASE("delimiters at the ends of rows do not hide a cell too many") {
  CHECK(withoutProblems(csvWithHeader().file("t,a,\n1,5,\n2,1,234,\n")) == Events{"2: t=1 a=5", "3: bad"});
  CHECK_THAT(csvWithHeader().file("t,a,b\n1,5,\n2,1,234,\n").at(1), Catch::Contains("4 cells for 3 columns"));
}

TEST_CASE("a row with a stray quote or the wrong number of cells is counted, and spoils no other") {
  const auto events =
      csvWithHeader().file("t,a,b\n1,\"open,y\n2,\"x\",y\n3,x,y,z\n4,x\n5,x,y\n6,\"open\n7,x,y\n");
  CHECK(withoutProblems(events) == Events{"2: bad", "3: t=2 a=x b=y", "4: bad",
                                          "5: t=4 a=x (The row has 2 cells for 3 columns)", "6: t=5 a=x b=y",
                                          "7: bad", "8: t=7 a=x b=y"});
  CHECK_THAT(events[0], Catch::Contains("starts with a quote"));
  CHECK_THAT(events[2], Catch::Contains("4 cells for 3 columns"));
}

TEST_CASE("without a header, the rows show their delimiter and their padding") {
  CHECK(csvWithColumns().file("1, x, \"y,z\"\n2, w, v\n") == Events{"1: t=1 a=x b=y,z", "2: t=2 a=w b=v"});
  CHECK(csvWithColumns().file("1, x,\"y,z\"\n") == Events{"1: t=1 a=x b=y,z"});
  CHECK(csvWithColumns().file("1, x, y\n2,w, v\n") == Events{"1: t=1 a= x b= y", "2: t=2 a=w b= v"});
  CHECK(csvWithColumns(R"(, "decimalSeparator": ",")").file("1;2,5;x\n") == Events{"1: t=1 a=2,5 b=x"});
}

TEST_CASE("one long row does not make a title of the header") {
  CHECK(withoutProblems(csvWithHeader().file("t,a\n1,x\n2,too,many\n")) == Events{"2: t=1 a=x", "3: bad"});
}

TEST_CASE("decimalSeparator says how numbers are written") {
  const auto* text = "t;a;b\n1;-1.234,5;1.234\n2;0,25;192.168.100.200\n3;1.5;a,1\n";
  CHECK(withoutPlaces(csvWithHeader(R"(, "decimalSeparator": ",", "tryParseNumbers": true)").file(text)) ==
        Events{"t=1 a=-1234.5 b=1234", "t=2 a=0.25 b=192.168.100.200", "t=3 a=1.5 b=a,1"});
  CHECK(csvWithHeader(R"(, "decimalSeparator": ".")").file("t;a\n1;1,234") == Events{"2: t=1 a=1,234"});
  CHECK_FAILS(csvWithHeader(R"(, "delimiter": ";")").file("t;a\n1;1,234"), InvalidInput, "decimalSeparator");
  CHECK_THAT(csvWithHeader().file("t;a\n1;1.500").at(0), Catch::Contains("[1.500] may part thousands"));
  CHECK(csvWithHeader().file("t;a;b\n1;1.50;0.500") == Events{"2: t=1 a=1.50 b=0.500"});
}

TEST_CASE("decimalSeparator changes numbers and no text, and a decimal point contradicts it") {
  const SpecParts spec{
      R"json("dimensionsSpec": {"dimensions": ["code", "computed", {"name": "v", "type": "double"}]},
             "transformSpec": {"transforms": [
                 {"type": "expression", "name": "computed", "expression": "cast(v, 'DOUBLE')"}]},
             "metricsSpec": [{"type": "longSum", "name": "n", "fieldName": "code"}])json",
      R"("inputFormat": {"type": "csv", "findColumnsFromHeader": true, "decimalSeparator": ","})"};
  Loader loader;
  const auto outcome =
      loader.run(spec, "t;code;v\n2024-01-01;10.100;1.234,5\n2024-01-02;1.000.000.000;1.5\n");
  REQUIRE(outcome.error.value_or("").empty());
  CHECK(loader.read(outcome.segments) ==
        Lines{"__time=1704067200000 code=10.100 computed=1234.5 v=1234.5 n=10100",
              "__time=1704153600000 code=1.000.000.000 computed=1.5 n=1000000000"});
  REQUIRE(outcome.rows.samples.size() == 1);
  CHECK_THAT(outcome.rows.samples[0].problem,
             Catch::Contains("[1.5]") && Catch::Contains("decimalSeparator"));
}

TEST_CASE("a quoted TSV cell holds delimiters and lines at once, unless each line looks like a row") {
  FormatReading bars(R"("type": "tsv", "delimiter": "|", "columns": ["t", "a", "b"])");
  CHECK(bars.file("1|\"x|y\nz\"|1\n2|w|\"u\n\nv|\"\n") ==
        Events{"1: t=1 a=x|y\nz b=1", "3: t=2 a=w b=u\n\nv|"});
  const auto events = bars.file("1|\"open|x\n2|y|z\n3|5\"|w\n");
  REQUIRE(events.size() == 3);
  CHECK_THAT(events[0], Catch::StartsWith("1: t=1 a=\"open b=x") && Catch::Contains("type to csv"));
  CHECK(events[2] == "3: t=3 a=5\" b=w");
}

TEST_CASE("skipHeaderRows, listDelimiter, unnamed columns and tryParseNumbers work as in Druid") {
  CHECK(csvWithColumns(R"(, "skipHeaderRows": 2, "listDelimiter": "::")").file("a\nb,c,d\n1,x::y,z\n") ==
        Events{"3: t=1 a=[x|y] b=z"});
  CHECK(csvWithHeader().file(",t\n0,x\x01y\n") == Events{"2: column_1=0 t=[x|y]"});
  CHECK(csvWithColumns(R"(, "tryParseNumbers": true)").file("007,+1.50,1x") == Events{"1: t=7 a=1.5 b=1x"});
}

TEST_CASE("in TSV a quote is text unless it encloses a whole cell") {
  CHECK(FormatReading(R"("type": "tsv", "columns": ["t", "a", "b"])")
            .file("1\t\"x\"\t\"y\" z\n2\t\"open\tw\n3\t\"a\tb\"\n4\t\"up\ndown\"\t\n") ==
        Events{"1: t=1 a=x b=\"y\" z", "2: t=2 a=\"open b=w", "3: t=3 a=\"a b=b\"", "4: t=4 a=up\ndown"});
  CHECK(FormatReading(R"("type": "tsv", "delimiter": "|~", "findColumnsFromHeader": true)")
            .file("t|~a\n1|~x|y\n") == Events{"2: t=1 a=x|y"});
}

TEST_CASE("a parseSpec has hasHeaderRow, and is tsv unless it names a format") {
  CHECK(FormatReading(R"("columns": ["t", "a"])").file("1\tx,y\n") == Events{"1: t=1 a=x,y"});
  CHECK(FormatReading(R"("format": "csv", "hasHeaderRow": true)").file("t,a\n1,x\n") == Events{"2: t=1 a=x"});
}

TEST_CASE("a message holds rows, and one that would fail a file is only counted") {
  CHECK(withoutProblems(
            csvWithColumns().messages({"1,x,y", "2,\"u\nv\",w\n3,x,y\n", "", "4,\xE9,y", "5,\"x"})) ==
        Events{"0: t=1 a=x b=y", "1: t=2 a=u\nv b=w", "1: t=3 a=x b=y", "3: bad", "4: bad"});
  CHECK(withoutProblems(csvWithHeader().messages({"t,a\n1,x", "2,y", "t,t\n1,2"})) ==
        Events{"0: t=1 a=x", "1: bad", "2: bad"});
}

TEST_CASE("a delimited format that cannot work is refused by its field") {
  CHECK_FAILS(FormatReading(R"("type": "csv")"), InvalidInput, "required unless findColumnsFromHeader");
  CHECK_FAILS(FormatReading(R"("type": "csv", "columns": ["a", "a"])"), InvalidInput, "has [a] twice");
  CHECK_FAILS(FormatReading(R"("type": "csv", "columns": ["a,b"])"), InvalidInput,
              "list each name by itself");
  CHECK_FAILS(csvWithColumns(R"(, "delimiter": "")"), InvalidInput, "delimiter]: must not be empty");
  CHECK_FAILS(csvWithColumns(R"(, "listDelimiter": ",")"), InvalidInput, "must differ from the delimiter");
}

}  // namespace
}  // namespace henge::test
