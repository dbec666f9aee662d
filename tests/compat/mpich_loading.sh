#!/bin/bash
# --mpich-abi wins over every way in which a program finds MPICH, and nothing else does.
source tests/compat/compat.bash
need_mpich

mkdir "$scratch/own"
cp "$(mpicc.mpich -print-file-name=libmpich.so.12)" "$scratch/own"
echo 'not a library' >"$scratch/own/libmpi_abi.so.1"
expect 0 mpich_cc tests/compat/identify.c -o "$scratch/plain"
expect 0 mpich_cc tests/compat/identify.c -Wl,--disable-new-dtags,-rpath,"$scratch/own" -o "$scratch/rpath"

LD_LIBRARY_PATH=$BUILD/lib expect 0 mpiexec "$scratch/plain"
lines 1 '^MPICH Version'
expect 0 mpiexec --mpich-abi "$scratch/plain" : "$scratch/rpath" : -env LD_LIBRARY_PATH "$scratch/own" "$scratch/plain"
lines 3 '^Farside '
# Under another launcher, as the manual has it.
LD_LIBRARY_PATH=$layer expect 0 "$scratch/plain"
lines 1 '^Farside '
LD_PRELOAD=$(echo "$layer"/*.so.12) expect 0 "$scratch/rpath"
lines 1 '^Farside '

# A profiling library stays in front, whether it is linked or preloaded.
expect 0 mpich_cc -shared -fPIC tests/compat/profiler.c -o "$scratch/profiler.so"
expect 0 mpich_cc tests/compat/identify.c "$scratch/profiler.so" -o "$scratch/profiled"
expect 0 mpiexec --mpich-abi "$scratch/profiled" : -env LD_PRELOAD "$scratch/profiler.so" "$scratch/plain"
lines 2 '^profiled$'
lines 2 '^Farside '

expect 0 mpiexec --mpich-abi "$scratch/plain" FARSIDE_BLOCKING_GET : \
    -env FARSIDE_BLOCKING_GET no "$scratch/plain" FARSIDE_BLOCKING_GET
lines 1 '^1$'
lines 1 '^no$'
expect 0 mpiexec --mpich-abi "$scratch/plain" FARSIDE_ALLOW_DETACHED
lines 1 '^1$'

prefix="$scratch/moved tree"
mkdir "$prefix" && cp -a "$BUILD"/{bin,lib} "$prefix"
expect 0 "$prefix/bin/mpiexec" --mpich-abi "$scratch/plain"
lines 1 '^Farside '
lines 1 'RPATH will keep its own MPICH.*space'
rm "$prefix/lib/libmpi_abi.so.1"
expect 1 "$prefix/bin/mpiexec" --mpich-abi "$scratch/plain"
lines 1 'cannot load the library: .*moved tree.*libmpi_abi.so.1'
rm -r "$prefix/lib/farside"
expect 1 "$prefix/bin/mpiexec" --mpich-abi "$scratch/plain"
lines 1 'mpich-abi needs a build that had Python 3'
