# A user's project, which the tests of this folder build against an installed tree.
cmake_minimum_required(VERSION 3.13)
project(halo C CXX)
find_package(MPI 5.0 REQUIRED)
add_executable(halo ${EXAMPLES}/halo.c)
target_link_libraries(halo MPI::MPI_C)
enable_testing()
add_test(NAME halo COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:halo>)
