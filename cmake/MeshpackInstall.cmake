# The installed package: find_package(meshpack) gives meshpack::meshpack, meshpack::fluid and meshpack_tune.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/meshpack)
install(TARGETS meshpack meshpack_fluid EXPORT meshpackTargets)
install(DIRECTORY src/meshpack ${PROJECT_BINARY_DIR}/src/meshpack
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} FILES_MATCHING PATTERN "*.hpp")
install(EXPORT meshpackTargets NAMESPACE meshpack:: DESTINATION ${package_dir})
if(TARGET meshpack_kernels)
  install(TARGETS meshpack_kernels EXPORT meshpackKernelsTargets)
  install(EXPORT meshpackKernelsTargets NAMESPACE meshpack:: DESTINATION ${package_dir})
endif()

configure_file(cmake/meshpackConfig.cmake.in package/meshpackConfig.cmake @ONLY)
write_basic_package_version_file(package/meshpackConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/meshpackConfig.cmake
              ${PROJECT_BINARY_DIR}/package/meshpackConfigVersion.cmake cmake/MeshpackTune.cmake
        DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR "") # git archive makes that one
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  include(CPack)
endif()
