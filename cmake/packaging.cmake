# `cmake --install` and `cpack`.
include(GNUInstallDirs)

# The installed program keeps the libraries that it was linked to, such as conda's.
set_target_properties(winnow PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# GCC 16's C++ library is newer than that of most systems, and dpkg-shlibdeps would not notice.
target_link_options(winnow PRIVATE $<$<NOT:$<CONFIG:Sanitize>>:-static-libstdc++>)
install(TARGETS winnow)
install(CODE "set(PROGRAM \"$<TARGET_FILE:winnow>\")
              set(PAGE \"${PROJECT_BINARY_DIR}/winnow.1\")")
install(SCRIPT cmake/manual_page.cmake)
install(FILES ${PROJECT_BINARY_DIR}/winnow.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES scripts/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME winnow)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY scripts/slurm DESTINATION ${CMAKE_INSTALL_DOCDIR}/scripts USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The winnow developers")
set(CPACK_PACKAGE_DESCRIPTION "Bayesian and penalised multi-locus regression, over threads and MPI.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0-openmp, openmpi-bin")
include(CPack)
