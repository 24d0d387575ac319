# fuzz_tests replays the kept inputs in every build. henge-fuzz, which scripts/fuzz builds, looks for new ones.
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ../query/datasource.cpp ../query/sql/querying.cpp)
henge_sources(fuzz_targets targets)
set_source_files_properties(../query/datasource.cpp ../query/sql/querying.cpp PROPERTIES UNITY_GROUP query)
target_compile_definitions(fuzz_targets PRIVATE HENGE_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
target_link_libraries(fuzz_targets PUBLIC henge_ingest Catch2::Catch2WithMain Threads::Threads)

add_executable(fuzz_tests EXCLUDE_FROM_ALL replay_test.cpp)
target_link_libraries(fuzz_tests PRIVATE fuzz_targets)
catch_discover_tests(fuzz_tests TEST_PREFIX fuzz: EXTRA_ARGS --warn NoAssertions PROPERTIES TIMEOUT 300)

add_library(fuzz_driver OBJECT EXCLUDE_FROM_ALL)
henge_sources(fuzz_driver driver)
target_link_libraries(fuzz_driver PUBLIC henge_base)
add_dependencies(unit_tests fuzz_tests fuzz_driver)

foreach(target fuzz_targets fuzz_tests fuzz_driver)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

if(HENGE_SANITIZE STREQUAL "address")
  add_executable(henge-fuzz EXCLUDE_FROM_ALL)
  target_link_libraries(henge-fuzz PRIVATE fuzz_driver fuzz_targets)
  # The tests' helpers bring Catch2 and its main(). That of libFuzzer comes first.
  target_link_options(henge-fuzz PRIVATE -fsanitize=fuzzer LINKER:--allow-multiple-definition)
endif()
