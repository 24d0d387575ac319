# Installs the unit and the config. This runs at install time, since only then is the prefix known.
cmake_policy(VERSION 3.25)

block(PROPAGATE CMAKE_INSTALL_MANIFEST_FILES)
  get_filename_component(root "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  cmake_path(APPEND root bin/henge OUTPUT_VARIABLE program)
  cmake_path(APPEND root lib/systemd/system/henge.service OUTPUT_VARIABLE unit)
  if(root STREQUAL "/usr")
    set(config_folder /etc/henge)
  else()
    cmake_path(APPEND root etc/henge OUTPUT_VARIABLE config_folder)
  endif()
  set(config "${config_folder}/henge.toml")

  # The config stays out of the manifest, so that removing what the manifest lists spares it.
  if(EXISTS "$ENV{DESTDIR}${config}" OR IS_SYMLINK "$ENV{DESTDIR}${config}")
    message(STATUS "Keeping: $ENV{DESTDIR}${config}")
  else()
    message(STATUS "Installing: $ENV{DESTDIR}${config}")
    file(COPY "${CMAKE_CURRENT_LIST_DIR}/henge.toml" DESTINATION "$ENV{DESTDIR}${config_folder}"
         FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ)
  endif()

  # In a unit, % begins a specifier.
  string(REPLACE "%" "%%" program "${program}")
  string(REPLACE "%" "%%" config "${config}")
  message(STATUS "Installing: $ENV{DESTDIR}${unit}")
  configure_file("${CMAKE_CURRENT_LIST_DIR}/henge.service.in" "$ENV{DESTDIR}${unit}" @ONLY NO_SOURCE_PERMISSIONS)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${unit}")
endblock()
