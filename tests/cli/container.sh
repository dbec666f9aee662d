#!/bin/bash
# In a container's confines jobs run, and however they end they leave nothing behind.
source tests/cli/check.bash
isolate --mount --ipc
mount -t tmpfs -o size=64m shm /dev/shm || exit

# Another user may not be able to read the build folder.
mkdir -m 1777 "$scratch/home"
cp "$BUILD"/{bin/mpiexec,lib/libmpi_abi.so.1,tests/cli/{actor,confine,window_probe}} \
    "$BUILD"/tests/mpi/rma/{mapped_writers,passive,transfers,ways} "$scratch"
chmod 755 "$scratch"
cd "$scratch/home" || exit
export PATH=$scratch:$PATH LD_LIBRARY_PATH=$scratch HOME=$PWD TMPDIR=$PWD
ulimit -c 0

# A user who is root only in this namespace has no other user to become.
as_nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
"${as_nobody[@]}" true 2>/dev/null || as_nobody=()
confined() { "${as_nobody[@]}" confine mpiexec "$@"; }

expect 0 confined -n 2 window_probe 100000000
for nodes in 1 2; do
    FARSIDE_NODES=$nodes expect 0 confined -n 3 transfers
    FARSIDE_NODES=$nodes expect 137 confined -n 3 actor die-locked
done
expect 0 confined -n 2 passive
expect 0 mpiexec -n 1 ways : -n 1 confine ways # only one of the two can attach to the other
expect 0 confined -n 2 mapped_writers
if [[ ${SANITIZE:-} == thread ]]; then # its runtime has a thread, which counts as the user's
    lines 2 ^declined$
else
    lines 1 ^mapped$
    lines 1 ^declined$
fi
expect 7 confined -n 3 actor abort
expect 134 confined -n 3 actor crash
expect 1 confined -n 3 actor leave

output=$(find /dev/shm "$HOME" -mindepth 1 && tail -qn +2 /proc/sysvipc/{shm,sem,msg})
[[ -z $output ]] || fail "something was left behind"
