# bootstrap adds this to a prefix's Kokkos package when the host's glibc or libstdc++ is older than
# Debian's Kokkos needs. Whatever links Kokkos then runs on the newer copies that lie beside it.
get_filename_component(_runtime "${CMAKE_CURRENT_LIST_DIR}/../../../../../runtime" ABSOLUTE)
file(GLOB _loader "${_runtime}/usr/lib/*/ld-linux*.so.*")
get_filename_component(_runtime "${_loader}" DIRECTORY)
# An old-style rpath, unlike a runpath, also serves the libraries' own dependencies.
set_property(TARGET Kokkos::kokkoscore APPEND PROPERTY INTERFACE_LINK_OPTIONS
  "LINKER:--dynamic-linker=${_loader}" "LINKER:--disable-new-dtags" "LINKER:-rpath,${_runtime}"
  "LINKER:--allow-shlib-undefined")
unset(_runtime)
unset(_loader)
