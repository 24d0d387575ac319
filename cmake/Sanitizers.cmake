# HENGE_SANITIZE=address builds with ASan, UBSan and libFuzzer's coverage; HENGE_SANITIZE=thread with TSan.
# Both need Clang. scripts/sanitize and scripts/fuzz set them.
set(HENGE_SANITIZE "" CACHE STRING "address, thread or nothing")

if(HENGE_SANITIZE STREQUAL "address")
  set(sanitizers -fsanitize=address,undefined)
  # ASan cannot see an index that leaves a span but stays inside a mapped file or a vector's capacity.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_compile_options(-fsanitize-address-outline-instrumentation)
elseif(HENGE_SANITIZE STREQUAL "thread")
  set(sanitizers -fsanitize=thread)
elseif(HENGE_SANITIZE)
  message(FATAL_ERROR "HENGE_SANITIZE is address or thread, not ${HENGE_SANITIZE}")
endif()

if(HENGE_SANITIZE)
  add_compile_options(${sanitizers} -O1 -gline-tables-only -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()
