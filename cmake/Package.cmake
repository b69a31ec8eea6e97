set_target_properties(tensorscope PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/tensorscope")
install(TARGETS tensorscope DESTINATION bin)
install(FILES resources/tensorscope.desktop DESTINATION share/applications)
install(FILES resources/tensorscope.xml DESTINATION share/mime/packages)
install(FILES resources/icons/tensorscope.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/tensorscope)
install(DIRECTORY docs DESTINATION share/doc/tensorscope)

set(man_page ${PROJECT_BINARY_DIR}/tensorscope.1.gz)
install(CODE "execute_process(COMMAND \"$<TARGET_FILE:tensorscope>\" --man COMMAND gzip --no-name
                              OUTPUT_FILE \"${man_page}\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${man_page} DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Tensorscope maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Inspect and run TensorFlow models without TensorFlow")
set(CPACK_PACKAGE_DESCRIPTION "Opens graphs, SavedModels and checkpoints, runs them on the CPU, and shows every tensor.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Qt loads its platform plugins and fonts at run time, so no library names them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-inter, fonts-dejavu-core")
include(CPack)
