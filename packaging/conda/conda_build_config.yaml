c_compiler: [gcc]
cxx_compiler: [gxx]
fortran_compiler: [gfortran]
# The library needs a newer C library than the compilers' default, for calls such as memfd_create.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
