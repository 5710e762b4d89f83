add_executable(hydro hydro.cpp linear_wave.cpp problems.cpp tracers.cpp)
target_link_libraries(hydro PRIVATE meshpack::meshpack)
meshpack_tune(hydro)
