cmake_minimum_required(VERSION 3.25)
project(henge VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Folders.cmake)

# Each folder is one library, and includes only those above it in this list (scripts/lint checks).
henge_library(base HOT USES fmt::fmt Boost::headers PRIVATE Boost::json spdlog::spdlog cctz PkgConfig::xxhash)
henge_library(segment HOT USES henge_base PRIVATE hwy::hwy hwy::hwy_contrib roaring::roaring PkgConfig::lz4
              ALONE segment/kernels.cpp)
henge_library(query HOT USES henge_segment PRIVATE PkgConfig::re2 PkgConfig::murmurhash PkgConfig::xxhash
              ICU::uc PkgConfig::memcached)
henge_library(storage USES henge_query PRIVATE RocksDB::rocksdb-shared ${ZOOKEEPER} PkgConfig::curl PkgConfig::crypto
              PkgConfig::pugixml PkgConfig::re2 ZLIB::ZLIB)
henge_library(ingest HOT USES henge_storage PRIVATE simdjson::simdjson PkgConfig::rdkafka PkgConfig::re2
              PkgConfig::archive PkgConfig::avro PkgConfig::crypto PkgConfig::curl PkgConfig::mozjs
              PkgConfig::pugixml BZip2::BZip2 PkgConfig::lzma PkgConfig::libsnappy PkgConfig::libzstd ZLIB::ZLIB ICU::uc
              PkgConfig::yaml ALONE ingest/format/javascript/engine/engine.cpp)
# SpiderMonkey's roots put their own address on a list and take it off again, which GCC 12 takes for a leak.
set_source_files_properties(ingest/format/javascript/engine/engine.cpp PROPERTIES COMPILE_OPTIONS
                            -Wno-dangling-pointer)
add_library(henge_messages INTERFACE)
target_link_libraries(henge_messages INTERFACE henge_ingest)
henge_library(actors USES henge_messages PRIVATE caf PkgConfig::ssl)

add_executable(henge)
henge_sources(henge apps/client ALONE apps/client/interruption.cpp)
henge_sources(henge apps/henge ALONE apps/henge/main.cpp)
henge_sources(henge apps/http)
henge_sources(henge apps/repl)
target_compile_definitions(henge PRIVATE HENGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(henge PRIVATE henge_actors CLI11::CLI11 tomlplusplus::tomlplusplus PkgConfig::jemalloc
                      Boost::json ICU::uc PkgConfig::edit PkgConfig::re2 PkgConfig::ssl)

# Of an inline function's copies mold keeps the first that it meets, which must not be one compiled at -O1.
foreach(hot segment query ingest base)
  target_link_options(henge PRIVATE $<TARGET_FILE:henge_${hot}>)
endforeach()

# Instrumented code takes long to optimise, and these touch no rows.
if(HENGE_SANITIZE)
  target_compile_options(henge_actors PRIVATE -O0)
  target_compile_options(henge PRIVATE -O0)
endif()

include(cmake/Console.cmake)

add_executable(henge-mock-kafka apps/mock_kafka/main.cpp)
target_link_libraries(henge-mock-kafka PRIVATE henge_base PkgConfig::rdkafka)

include(cmake/Packaging.cmake)

enable_testing()
add_subdirectory(tests)
