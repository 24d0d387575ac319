#include "ingest/source/kinds/glob.hpp"
#include "ingest/source/upload.hpp"
#include "storage/remote/s3_client.hpp"
#include "tests/ingest/loading.hpp"
#include "tests/ingest/source/reading.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

InputSource sourceOf(const std::string& json) {
  return readInputSource(JsonDocument(json).root());
}

/// Each file holds its own path within the folder.
struct SourceFolder {
  void add(const std::vector<std::string>& paths) const {
    for (const auto& path : paths) {
      std::filesystem::create_directories((folder.path() / path).parent_path());
      writeFile(folder.path() / path, path);
    }
  }

  Lines textsOf(const InputSource& source) {
    const auto context = loader.context();
    Lines texts;
    for (const auto& file : source(context)) {
      texts.push_back(readToEnd(*file.open()));
      CHECK(file.bytes == texts.back().size());
    }
    return texts;
  }

  /// In these, a tilde stands for the folder.
  Lines read(const std::string& json) { return textsOf(sourceOf(placed(json))); }

  Lines readHadoop(const std::string& paths) {
    return textsOf(hadoopPathsSource(JsonDocument(placed(R"({"paths": ")" + paths + "\"}")).root()["paths"]));
  }

  [[nodiscard]] std::string placed(const std::string& text) const {
    std::string whole;
    for (const char letter : text) {
      whole += letter == '~' ? folder.path().string() : std::string(1, letter);
    }
    return whole;
  }

  TemporaryFolder folder;
  Loader loader;
};

TEST_CASE_METHOD(SourceFolder, "a local source gives each matching file once, in order of path") {
  add({"b.json", "a.json", "more/c[1].json", "d.txt"});
  CHECK(read(R"({"type": "local", "baseDir": "~", "filter": "*.json", "files": ["~/more/../a.json"]})") ==
        Lines{"a.json", "b.json", "more/c[1].json"});
  CHECK(read(R"({"type": "local", "baseDir": "~", "filter": "?[1].json"})") == Lines{"more/c[1].json"});
  CHECK_FAILS(read(R"({"type": "local", "baseDir": "~", "filter": "*.csv"})"), InvalidInput,
              "matches the filter [*.csv]");
  CHECK_FAILS(read(R"({"type": "local", "baseDir": "~/none", "filter": "*"})"), InvalidInput,
              "Cannot read baseDir");
  CHECK_FAILS(read(R"({"type": "local", "files": ["~/none"]})"), InvalidInput, "none]: No such file");
  CHECK_FAILS(read(R"({"type": "local", "files": ["~"]})"), InvalidInput, "it is no file");
}

TEST_CASE_METHOD(SourceFolder, "a link to a file that is gone is not passed over") {
  add({"a.json"});
  std::filesystem::create_symlink(folder.path() / "gone", folder.path() / "b.json");
  CHECK_FAILS(read(R"({"type": "local", "baseDir": "~", "filter": "*.json"})"), InvalidInput,
              "b.json]: No such file");
  CHECK_FAILS(readHadoop("~"), InvalidInput, "b.json]: No such file");
  CHECK(readHadoop("~/a*") == Lines{"a.json"});
}

TEST_CASE_METHOD(SourceFolder, "a combining source gives its delegates' files in turn") {
  add({"a"});
  CHECK(read(R"({"type": "combining", "delegates": [{"type": "inline", "data": "z"},
                                                    {"type": "local", "files": ["~/a"]}]})") ==
        Lines{"z", "a"});
}

TEST_CASE_METHOD(SourceFolder,
                 "Hadoop paths take commas, globs and folders, and leave out what a job hides") {
  add({"d=1/part-0", "d=1/part-1", "d=1/_SUCCESS", "d=1/.part-0.crc", "d=2/part-0", "d=2/deeper/part-0",
       "_temporary/part-0", "other"});
  writeFile(folder.path() / "d=2/empty", "");
  CHECK(readHadoop("~/d=1") == Lines{"d=1/part-0", "d=1/part-1"});
  CHECK(readHadoop("file://~/other, file:~/d=2/,~/other") == Lines{"d=2/part-0", "other"});
  CHECK(readHadoop("~/*/part-0") == Lines{"d=1/part-0", "d=2/part-0"});
  CHECK(readHadoop("~/{d=2/deeper,d=1}/part-[^1]") == Lines{"d=1/part-0", "d=2/deeper/part-0"});
  CHECK_FAILS(readHadoop("~/other,~/d=3"), InvalidInput, "d=3]");
  CHECK_FAILS(readHadoop("~/d=2/empty"), InvalidInput, "has no file to read");
  CHECK_FAILS(readHadoop("~/{a"), InvalidInput, "not a valid glob");
  CHECK_FAILS(readHadoop("gs://bucket/a"), InvalidInput, "[gs://] is not supported");
}

TEST_CASE("a glob's star stays within a name") {
  CHECK(Glob("*.json").matches("a.json"));
  CHECK_FALSE(Glob("*.json").matches("day/a.json"));
  CHECK_FALSE(Glob("*.json").matches("a_json"));
  CHECK(Glob("**.{json,csv}").matches("day/a.csv"));
  CHECK(Glob("part-[!0-4]?").matches("part-5é"));
  CHECK_FALSE(Glob("part-[!0-4]?").matches("part-4a"));
  CHECK(Glob("a\\*(1)+").matches("a*(1)+"));
}

TEST_CASE("a source that cannot work is refused by its field, and no secret is quoted") {
  const auto [members, phrase] = GENERATE(table<std::string, std::string>({
      {R"("type": "azure")", "[azure] is not supported"},
      {R"("type": "local", "files": ["a"], "systemFields": ["__file_uri"])", "[systemFields]"},
      {R"("type": "combining", "delegates": [])", "[delegates]"},
      {R"("type": "http", "uris": [])", "[uris]"},
      {R"("type": "http", "uris": ["file:///hush"])", "must begin with http://"},
      {R"("type": "http", "uris": ["http://me:hush/x@host/a"])", "[uris[0]]: is not a URL"},
      {R"("type": "ftp", "uris": ["ftp://me:hush@host/day/"])", "names a folder"},
      {R"("type": "http", "uris": ["http://host/a"], "requestHeaders": {"A": "hush\r\nB: c"})", "one line"},
      {R"("type": "http", "uris": ["http://host/a"], "httpAuthenticationPassword": "hush")",
       "[httpAuthenticationUsername]"},
      {R"("type": "s3", "uris": ["s3://b/a"], "prefixes": ["s3://b/"])", "exactly one of"},
      {R"("type": "s3", "uris": ["s3://me:hush@b/a"])", "names no bucket"},
      {R"("type": "s3", "uris": ["s3://b/day/"])", "give it under prefixes"},
      {R"("type": "s3", "uris": ["s3://b/a"], "properties": {"secretAccessKey": "hush"})", "accessKeyId"},
      {R"("type": "s3", "uris": ["s3://b/a"], "properties": {"assumeRoleArn": "hush"})", "assumeRoleArn"},
      {R"("type": "hdfs", "paths": "s3n://me:hush@b/a")", "names no bucket"},
      {R"("type": "hdfs", "paths": "day/a")", "must begin with hdfs://"},
  }));
  const auto json = "{" + members + "}";
  const auto source = attempt([&] { return sourceOf(json); });
  CAPTURE(members);
  REQUIRE_FALSE(source.ok());
  CHECK_THAT(source.error().what(), Catch::Contains(phrase) && !Catch::Contains("hush"));
}

TEST_CASE("an S3 object's URL has the bucket in its host where that can be") {
  CHECK(s3UrlOf({}, "eu-west-1", {"logs", "a b/c:d+é"}) ==
        "https://logs.s3.eu-west-1.amazonaws.com/a%20b/c%3Ad%2B%C3%A9");
  CHECK(s3UrlOf({}, "us-east-1", {"my.logs", "a"}) == "https://s3.us-east-1.amazonaws.com/my.logs/a");
  CHECK(s3UrlOf({.endpoint = "http://10.0.0.1:9000"}, "r", {"logs", "a"}) == "http://10.0.0.1:9000/logs/a");
  CHECK(s3UrlOf({.endpoint = "store", .usesPathStyle = true}, "r", {"logs", ""}) == "https://store/logs/");
}

TEST_CASE("uploaded files come back whole, and only to the task that they came with") {
  Loader loader;
  const Lines texts{std::string(UploadWriter::kPieceBytes, 'a'), "",
                    std::string(UploadWriter::kPieceBytes - 1, 'b') + "cde"};
  UploadWriter writer(*loader.deepStorage, "uploads/1", loader.memory);
  for (const auto& text : texts) {
    writer.beginFile("same name");
    writer.write(text);
    writer.endFile();
  }
  const JsonDocument spec(specWithUploads(R"({"type": "index", "spec": {}})", writer.files()));
  const auto source = readInputSource(spec.root()["spec"]["ioConfig"]["inputSource"]);
  auto context = loader.context();
  CHECK_FAILS(source(context), InvalidInput, "No files came with this spec");

  context.uploads = "uploads/1";
  const auto files = source(context);
  REQUIRE(files.size() == texts.size());
  for (std::size_t file = 0; file < files.size(); ++file) {
    CHECK((readToEnd(*files[file].open(), 1'000'003) == texts[file]));
  }
  loader.deepStorage->remove("uploads/1/2-1");
  CHECK_FAILS(readToEnd(*files[2].open()), Corrupt, "[same name] is missing");
}

TEST_CASE("uploaded files take the place of a spec's source, and all else stays as written") {
  CHECK(specWithUploads(R"({"type": "index", "spec": {"ioConfig": {"firehose": {}, "x": [1.10]}}})",
                        {{"a\"b", 2}}) ==
        R"({"type":"index","spec":{"ioConfig":{"x":[1.10],)"
        R"("inputSource":{"type":"uploaded","files":[{"name":"a\"b","bytes":2}]}}}})");
  CHECK_FAILS(specWithUploads(R"({"type": "kill"})", {}), InvalidInput, "index or index_parallel");
}

}  // namespace
}  // namespace henge::test
