# Farside for conda-build. It builds the last commit of the Git checkout that this file is in.
{% set makefile = load_file_regex(load_file="../../Makefile", regex_pattern="VERSION := (\\S+)", from_recipe_dir=True) %}

package:
  name: farside
  version: {{ makefile.group(1) }}

source:
  git_url: ../..

build:
  number: 0
  skip: true  # [not linux]
  # The wrappers record the compilers' names, so those must not have the build's paths.
  # conda's compilers export BUILD, with another meaning than the Makefile's.
  script: >-
    make install BUILD=build PREFIX="$PREFIX" CC="$(basename "$CC")" CXX="$(basename "$CXX")"
    GFORTRAN="$(basename "$FC")" CFLAGS="$CFLAGS -O2"
  run_exports:
    - {{ pin_subpackage("farside", max_pin="x.x") }}

requirements:
  build:
    - {{ compiler("c") }}
    - {{ stdlib("c") }}
    - {{ compiler("cxx") }}
    - {{ compiler("fortran") }}
    - make
    - pkg-config
    - python >=3.9
  host:
    - libhwloc
    - rdma-core
    - xxhash
  run_constrained:
    # These have commands and headers of the same names.
    - mpich <0.0a0
    - openmpi <0.0a0

test:
  requires:
    - {{ compiler("c") }}
    - {{ compiler("fortran") }}
  source_files:
    - examples/halo.c
    - tests/package/languages/name.f90
  commands:
    - mpicc examples/halo.c -o halo && mpiexec --timeout 60 -n 2 ./halo
    - mpifort tests/package/languages/name.f90 -o name && mpiexec --timeout 60 -n 2 ./name

about:
  summary: MPI library built around one-sided communication
