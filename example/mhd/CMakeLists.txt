add_executable(mhd mhd.cpp problems.cpp waves.cpp)
target_link_libraries(mhd PRIVATE meshpack::meshpack)
meshpack_tune(mhd)
