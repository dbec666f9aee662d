# The oldest of conda-forge's system headers that have getcpu and MADV_POPULATE_WRITE.
c_stdlib:
  - sysroot
c_stdlib_version:
  - "2.34"
