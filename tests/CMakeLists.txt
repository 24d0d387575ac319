# Each folder here that is named after a library, and holds C++, becomes the executable <library>_tests.
# None is built by default; the target unit_tests builds them all. support/ holds headers only.
include(Catch)
add_custom_target(unit_tests)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE test_folders)
list(REMOVE_DUPLICATES test_folders)

set(seconds_until_hung 300)
if(HENGE_SANITIZE)
  set(seconds_until_hung 1500)
  # A sanitizer ends the process at a cap on memory or descriptors, since it needs them itself.
  set(chosen_tests TEST_SPEC "~[caps_resources]")
endif()

foreach(library IN LISTS test_folders)
  if(NOT IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${library})
    continue()
  endif()
  set(target ${library}_tests)
  add_executable(${target} EXCLUDE_FROM_ALL)
  henge_sources(${target} ${library})
  # Tests take far longer to optimise than to run, and Debian ships Catch2's main already compiled.
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE henge_${library} Catch2::Catch2WithMain Threads::Threads)
  catch_discover_tests(${target} ${chosen_tests} TEST_PREFIX ${library}: EXTRA_ARGS --warn NoAssertions
                       PROPERTIES TIMEOUT ${seconds_until_hung})
  add_dependencies(unit_tests ${target})
endforeach()

# The seeded simulation, which is optimised like the product because it runs for long.
add_executable(henge-simulate EXCLUDE_FROM_ALL)
henge_sources(henge-simulate simulation ALONE simulation/main.cpp)
target_link_libraries(henge-simulate PRIVATE henge_actors CLI11::CLI11 PkgConfig::jemalloc)
add_dependencies(unit_tests henge-simulate)

foreach(first 1 51 101 151)
  add_test(NAME "simulation:50 seeds from ${first}" COMMAND henge-simulate --first ${first} --seeds 50)
endforeach()
add_test(NAME "simulation:A seed replays exactly" COMMAND henge-simulate --seeds 20 --replay)

add_subdirectory(fuzz)

foreach(preloaded detour sync_recorder)
  add_library(${preloaded} MODULE EXCLUDE_FROM_ALL cluster/${preloaded}.cpp)
  set_target_properties(${preloaded} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  # Programs without a sanitizer inherit it too.
  target_compile_options(${preloaded} PRIVATE -fno-sanitize=all)
  add_dependencies(unit_tests ${preloaded})
endforeach()

# Each C++ file in bench/ is a program, which `scripts/bench cluster` builds and runs.
file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
foreach(source IN LISTS bench_sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE henge_actors PkgConfig::jemalloc)
endforeach()
