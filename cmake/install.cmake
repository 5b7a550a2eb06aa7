# Installation: the command, the libraries with their headers, and what find_package needs.

option(PGOBENCH_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(PGOBENCH_ALSO_AVX2 "Install the command a second time, built for AVX2 processors" OFF)
if(NOT PGOBENCH_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

foreach(folder graph generators metrics solvers harness tools)
  install(TARGETS pgo_${folder} EXPORT pgobench)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.h)
  list(FILTER headers EXCLUDE REGEX "testing\\.h$|^tools/.*/")
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH directory)
    install(FILES ${header} DESTINATION include/pgobench/${directory})
  endforeach()
endforeach()

# What every build needs, less the libraries whose headers alone our sources use.
file(STRINGS cmake/dependencies.cmake dependencies REGEX "^find_package")
list(FILTER dependencies EXCLUDE REGEX "CLI11|Boost|CURL|LibArchive")
list(TRANSFORM dependencies REPLACE "find_package(.*) REQUIRED" "find_dependency\\1")
list(JOIN dependencies "\n" dependencies)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pgobench)
install(EXPORT pgobench NAMESPACE pgobench:: FILE pgobench-targets.cmake
  DESTINATION ${config_folder})
configure_package_config_file(cmake/pgobench-config.cmake.in pgobench-config.cmake
  INSTALL_DESTINATION ${config_folder})
write_basic_package_version_file(pgobench-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/pgobench-config.cmake
              ${PROJECT_BINARY_DIR}/pgobench-config-version.cmake DESTINATION ${config_folder})

if(PGOBENCH_ALSO_AVX2)
  include(cmake/avx2.cmake)
else()
  install(TARGETS pgobench)
endif()

install(FILES tools/complete.bash RENAME pgobench
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY experiments tools/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/pgobench
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE PATTERN .* EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

# A build that is tuned to one machine must not become a package.
if(PROJECT_IS_TOP_LEVEL AND NOT PGOBENCH_NATIVE)
  include(cmake/debian.cmake)
endif()
