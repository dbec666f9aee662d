#!/bin/bash
# A fresh clone is installed, packaged and deleted. Both installations then build and run an example.
# seconds: 300
source tests/package/installed.bash
PATH=$PATH:/usr/sbin:/sbin
command -v dpkg >/dev/null || skip "this system has no dpkg"

# The files as they are now, whether or not they are committed.
publish() (
    set -e
    export GIT_DIR=$scratch/farside.git
    git init --quiet --bare
    git --work-tree=. add --all
    git --work-tree=. -c user.name=Farside -c user.email=farside@localhost commit --quiet -m Snapshot
)

clone="$scratch/a clone" prefix=$scratch/prefix
expect 0 publish
expect 0 git clone "file://$scratch/farside.git" "$clone"
# Unoptimised, because that builds several times faster.
expect 0 env -u BUILD -u SANITIZE make -C "$clone" CFLAGS=-O0 PREFIX="$prefix" install deb dist
mv "$clone"/build/farside_*.deb "$scratch/farside.deb"
expect 0 tar -xf "$clone"/build/farside-*.tar.gz -C "$scratch"
expect 0 diff -r --exclude=.git --exclude=build "$clone" "$scratch"/farside-*/
rm -rf "$clone" "$scratch"/farside{.git,-*}

check_mpicc "$prefix/share/doc/farside/examples" "$prefix" "$prefix"/bin/{mpicc,mpiexec}

# The package goes into a root of its own, with a copy of this system's list of packages and their
# files. So dpkg checks its dependencies, and refuses any file of Open MPI's or MPICH's.
root=$scratch/root
mkdir -p "$root"/var/lib/dpkg/{info,updates}
cp /var/lib/dpkg/status "$root/var/lib/dpkg"
cp /var/lib/dpkg/info/{format,*.list} "$root/var/lib/dpkg/info"
run_dpkg() { dpkg --root="$root" --log=/dev/null --path-include='*' --force-not-root --no-triggers "$@"; }
expect 0 run_dpkg --status mpich openmpi-bin
expect 0 run_dpkg --install "$scratch/farside.deb"

# The names that Debian's MPIs share are links that dpkg does not list.
expect 0 find "$root/usr" -path "$root/usr/lib/farside" -prune -o ! -type d -printf '%f\n'
lines 0 '^(mpi[a-z+]*(\.1\.gz)?|mpi\.h|mpi\.pc|libmpi.*)$'
lines 1 '^mpirun\.farside\.1\.gz$'

tree=$root/usr/lib/farside examples=$root/usr/share/doc/farside/examples
check_mpicc "$examples" "$tree" "$root"/usr/bin/{mpicc,mpiexec}.farside
check_mpifort "$root"/usr/bin/{mpifort,mpiexec}.farside
check_mpich_abi "$examples" "$root/usr/bin/mpiexec.farside"
check_pkg_config "$examples" "$tree" "$root/usr/lib/pkgconfig"
PATH=$root/usr/bin:$PATH check_cmake "$examples" "$tree" -DMPI_EXECUTABLE_SUFFIX=.farside
expect 0 "$root/usr/bin/mpiexec.farside" -n 2 "$root/usr/bin/farside-bench"

expect 0 run_dpkg --purge farside
expect 0 find "$root" -path "$root/var" -prune -o ! -type d -print
lines 0 .
