project('languages', 'c', 'cpp', 'fortran')
executable('in_c', 'name.c', dependencies: dependency('mpi', language: 'c'))
executable('in_cxx', 'name.cc', dependencies: dependency('mpi', language: 'cpp'))
executable('in_fortran', 'name.f90', dependencies: dependency('mpi', language: 'fortran'))
