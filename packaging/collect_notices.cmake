# Writes to OUTPUT the licences of the libraries that are bundled into the console. Runs in its folder.
cmake_policy(VERSION 3.25)

execute_process(COMMAND ${NPM} ls --omit=dev --all --parseable OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "node_modules/[^\n]+" folders "${listing}")
# The bundler and declarations of types are no part of the bundle.
list(FILTER folders EXCLUDE REGEX "/(@?esbuild|@types/|csstype)")
list(SORT folders)

set(notices "The web console that is built into henge contains these libraries.\n")
foreach(folder IN LISTS folders)
  file(READ ${folder}/package.json package)
  foreach(key name version license)
    string(JSON ${key} GET "${package}" ${key})
  endforeach()
  string(APPEND notices "\n== ${name} ${version}\nLicence: ${license}\n")
  file(GLOB texts ${folder}/LICEN[CS]E* ${folder}/licen[cs]e* ${folder}/NOTICE*)
  foreach(file IN LISTS texts)
    file(READ ${file} text)
    string(APPEND notices "\n${text}")
  endforeach()
endforeach()
file(WRITE ${OUTPUT} "${notices}")
