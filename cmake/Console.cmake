# Bundles the web console, and builds its files into the binary.
enable_language(ASM)
find_program(NPM npm REQUIRED)

set(console_source ${PROJECT_SOURCE_DIR}/apps/console)
set(console_output ${PROJECT_BINARY_DIR}/console)
set(console_modules ${console_source}/node_modules/.package-lock.json)
set(console_bundle ${console_output}/console.js ${console_output}/console.css)
set(console_notices ${console_output}/console-notices.txt)
set(notices_script ${PROJECT_SOURCE_DIR}/packaging/collect_notices.cmake)
file(GLOB_RECURSE console_files CONFIGURE_DEPENDS ${console_source}/src/*)

add_custom_command(
  OUTPUT ${console_modules}
  COMMAND ${NPM} ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  DEPENDS ${console_source}/package-lock.json
  WORKING_DIRECTORY ${console_source}
  COMMENT "Installing the console's libraries" VERBATIM)
add_custom_command(
  OUTPUT ${console_bundle}
  COMMAND ${NPM} run --silent bundle -- --outdir=${console_output}
  DEPENDS ${console_modules} ${console_files} ${console_source}/package.json ${console_source}/tsconfig.json
  WORKING_DIRECTORY ${console_source}
  COMMENT "Bundling the console" VERBATIM)
add_custom_command(
  OUTPUT ${console_notices}
  COMMAND ${CMAKE_COMMAND} -D NPM=${NPM} -D OUTPUT=${console_notices} -P ${notices_script}
  DEPENDS ${console_modules} ${notices_script}
  WORKING_DIRECTORY ${console_source}
  COMMENT "Collecting the notices of the console's libraries" VERBATIM)

add_library(henge_console OBJECT apps/http/console/files.S ${console_notices})
target_include_directories(henge_console PRIVATE ${console_source} ${console_output})
set_source_files_properties(apps/http/console/files.S PROPERTIES OBJECT_DEPENDS
                            "${console_bundle};${console_source}/index.html;${console_source}/icon.svg")
target_link_libraries(henge PRIVATE henge_console)
