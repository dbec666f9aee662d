#!/bin/bash
# On a machine with nothing but the C library, Farside runs. It uses a library that is added later.
source tests/cli/check.bash
isolate --mount
PATH=$PATH:/usr/sbin:/sbin

programs=("$BUILD"/{bin/mpiexec,bin/farside-info,tests/cli/window_probe})
output=$(ldd "${programs[@]}" "$BUILD/lib/libmpi_abi.so.1" | grep '^\s' | grep -v libmpi_abi)
lines 0 'lib(uc[pst]|ibverbs|fabric|pmix|hwloc|metis|uring)'

# The machine is a root folder that holds only these programs and what they are linked with.
root=$scratch/root
mkdir "$root" && mount -t tmpfs root "$root" || exit
trap 'umount --lazy "$root" && rm -rf "$scratch"' EXIT
mkdir "$root"/{bin,dev,proc,farside}
touch "$root/dev/null" && mount --bind /dev/null "$root/dev/null" || exit
mount --rbind /proc "$root/proc" || exit
grep -o '/[^ ]*' <<<"$output" | sort -u | xargs cp --parents --target-directory "$root"
cp "${programs[@]}" "$root/bin"
cp "$BUILD/lib/libmpi_abi.so.1" "$root/farside"
bare() { LD_LIBRARY_PATH=/farside chroot "$root" "/bin/$1" "${@:2}"; }
probe() { bare mpiexec -n 2 /bin/window_probe 100000; }

expect 0 bare farside-info
for component in 'mtl +verbs' 'mtl +ucx' 'osc +rdma' 'osc +ucx' 'mtl +ofi' 'osc +ofi' 'boot +pmix'; do
    lines 1 "$component +cannot run here"
done
expect 0 probe
lines 1 '^sm$'
FARSIDE_NODES=2 expect 0 probe
lines 1 '^pt2pt$'
FARSIDE_NODES=2 FARSIDE_MTL=ucx expect 16 probe
[[ $output == *'libucp.so.0: cannot open shared object file'* ]] || fail 'no reason was given'

cp "$BUILD/tests/verbs-double/libibverbs.so.1" "$root/farside"
FARSIDE_NODES=2 expect 0 probe
lines 1 '^rdma$'
