#!/bin/bash
# "make install" and "make uninstall", and the installed tree after it has moved.
source tests/package/installed.bash

# -o: the build is up to date, whatever flags made it.
run_make() { make --silent -o all -o "$BUILD/config.mk" BUILD="$BUILD" "$@"; }
listing() { (cd "$1" && find . | sort); }

expect 0 run_make install DESTDIR="$scratch/stage" PREFIX=/opt/farside
tree="$scratch/moved tree"
mv "$scratch/stage/opt/farside" "$tree"
for folder in bin include lib; do expect 0 diff -r --no-dereference "$BUILD/$folder" "$tree/$folder"; done

examples=$tree/share/doc/farside/examples
check_mpicc "$examples" "$tree" "$tree"/bin/{mpicc,mpirun}
check_mpifort "$tree"/bin/{mpifort,mpiexec}
check_mpich_abi "$examples" "$tree/bin/mpiexec"
check_pkg_config "$examples" "$tree" "$tree/lib/pkgconfig"
check_cmake "$examples" "$tree" -DMPI_HOME="$tree"

# The module file, linked into a site's own folder.
mkdir -p "$scratch/modules/farside"
ln -s "$tree"/share/modulefiles/farside/* "$scratch/modules/farside"
# shellcheck disable=SC2016 # that shell expands it
MODULEPATH=$scratch/modules expect 0 bash -c 'source /usr/share/modules/init/bash && module load farside &&
    command -v mpif90 && pkg-config --exists farside && module unload farside && echo "[$MPI_HOME]"'
lines 1 "^$tree/bin/mpif90$"
lines 1 '^\[\]$'

expect 0 "$tree/bin/mpiexec" -n 2 "$tree/bin/farside-bench"
expect 0 "$tree/bin/mpiexec" -n 2 "$tree/bin/farside-doctor"

expect 0 run_make uninstall PREFIX="$tree"
expect 0 listing "$tree"
lines 1 .
expect 2 run_make uninstall PREFIX="$tree"
lines 1 'Farside is not installed in .*moved tree'

# A prefix that others use too is left as it was, also after a second installation.
shared="$scratch/it's shared"
mkdir -p "$shared"/{bin,include} && touch "$shared/bin/other"
before=$(listing "$shared")
expect 0 run_make install PREFIX="$shared/"
# shellcheck disable=SC2088 # as a shell that does not expand it passes it on
HOME=$scratch expect 0 run_make install PREFIX="~/it's shared"
expect 0 run_make uninstall PREFIX="$shared"
expect 0 diff <(echo "$before") <(listing "$shared")

echo 'another MPI' >"$shared/include/mpi.h"
before=$(listing "$shared")
expect 2 run_make install PREFIX="$shared"
lines 1 "include/mpi.h is not Farside's"
expect 0 diff <(echo "$before") <(listing "$shared")
expect 2 run_make install PREFIX="$shared/bin/other/below"
lines 1 'cannot write to'
