# Language level, warnings, and the tools that keep builds quick.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Code that touches every row is raised to -O3 (HOT in Folders.cmake); the rest compiles sooner at -O1.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

# Clang only builds for the sanitizers; scripts/lint has its warnings.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wall -Wextra -Wshadow=local -Werror -fno-math-errno)
else()
  add_compile_options(-w -fno-math-errno)
endif()
# A fused multiply-add rounds differently, so results would depend on the processor.
add_compile_options(-ffp-contract=off)
# GCC 12 raises these on correct uses of the standard library once it inlines (GCC bugs 105329 and 80635).
add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
