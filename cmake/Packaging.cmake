# What `cmake --install` copies, and the Debian package that CPack makes of it.
target_link_options(henge PRIVATE LINKER:-z,relro,-z,now)
install(TARGETS henge DESTINATION bin)
install(FILES packaging/henge.sysusers DESTINATION lib/sysusers.d RENAME henge.conf)
# The manual keeps its layout, so that its links work.
install(FILES README.md ${console_notices} DESTINATION share/doc/henge)
install(DIRECTORY docs DESTINATION share/doc/henge)
install(FILES packaging/henge.toml DESTINATION share/henge)
install(SCRIPT packaging/install_service.cmake)

# Debian wants these at the best compression, and with no time in the header.
function(install_compressed source destination)
  cmake_path(GET source FILENAME name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  execute_process(COMMAND gzip --best --no-name INPUT_FILE ${PROJECT_SOURCE_DIR}/${source}
                  OUTPUT_FILE ${PROJECT_BINARY_DIR}/${name}.gz COMMAND_ERROR_IS_FATAL ANY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.gz DESTINATION ${destination})
endfunction()
install_compressed(packaging/debian/changelog share/doc/henge)
install_compressed(packaging/henge.1 share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
# Without this, the install scripts would take the staging folder for the prefix.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_PACKAGE_CONTACT "Henge <root@localhost>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "real-time OLAP database for events")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Henge rolls events from Kafka, HTTP or files up into columnar segments, and
answers SQL and native queries exactly. It takes Apache Druid's ingestion
specs, queries and clients.

This package has the server, its command line and a systemd service.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beside the libraries: authorities for HTTPS, named time zones, and what makes the user.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, tzdata, systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/packaging/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
