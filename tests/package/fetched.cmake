# An outside project that supplies Kokkos takes meshpack from a git URL, and builds it without MPI
# and HDF5. The repository is made from the working tree. Takes GIT and KOKKOS too.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

file(COPY ${SOURCE}/CMakeLists.txt ${SOURCE}/cmake ${SOURCE}/src DESTINATION ${SCRATCH}/repository)
set(git ${GIT} -C repository -c user.name=test -c user.email=test@example.invalid
    -c commit.gpgsign=false)
step(${git} init --initial-branch=main)
step(${git} add .)
step(${git} commit --message=Snapshot)

build_outside(tests/package/outside -DMESHPACK_URL=file://${SCRATCH}/repository
              -DKokkos_DIR=${KOKKOS} -DCMAKE_UNITY_BUILD=ON -DMESHPACK_JOIN_LAYERS=ON
              -DMESHPACK_ENABLE_MPI=OFF -DMESHPACK_ENABLE_HDF5=OFF)
expect_no_architecture_flag()
step(build/outside)
expect("${output}" "MPI: no\nintegral = 0.5\n.*outside.phdf: this build of meshpack has no HDF5")
file(READ ${SCRATCH}/outside.png signature OFFSET 1 LIMIT 3)
expect("${signature}" PNG)
