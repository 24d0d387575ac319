# Everything comes from Debian 12's packages, which scripts/build installs.
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
foreach(package Catch2 CLI11 fmt hwy roaring RocksDB simdjson spdlog tomlplusplus)
  find_package(${package} REQUIRED CONFIG)
endforeach()

find_package(PkgConfig REQUIRED)
pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
# The prefix lz4 would overwrite variables that RocksDB's package caches, and fail every second configure.
pkg_check_modules(liblz4 REQUIRED IMPORTED_TARGET liblz4)
add_library(PkgConfig::lz4 ALIAS PkgConfig::liblz4)
pkg_check_modules(memcached REQUIRED IMPORTED_TARGET libmemcached)
pkg_check_modules(murmurhash REQUIRED IMPORTED_TARGET libmurmurhash)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# CAF and cctz ship neither a CMake nor a pkg-config file.
find_library(CAF_CORE caf_core REQUIRED)
find_library(CAF_IO caf_io REQUIRED)
add_library(caf INTERFACE)
target_link_libraries(caf INTERFACE ${CAF_IO} ${CAF_CORE} Threads::Threads)
find_library(CCTZ cctz REQUIRED)
add_library(cctz INTERFACE)
target_link_libraries(cctz INTERFACE ${CCTZ})
