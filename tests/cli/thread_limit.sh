#!/bin/bash
# With too few threads left for UCX, a job takes another component, or hears which limit to raise.
source tests/cli/check.bash
[[ -z ${SANITIZE:-} ]] || skip "a sanitizer's own runtime fails first at this limit"
FARSIDE_NODES=2 FARSIDE_OSC=ucx mpiexec -n 2 window_probe 100 &>/dev/null || skip "UCX cannot run here"

# The limit counts all of a user's threads, and does not bind root. So this is a user with no others.
user=$((2000000000 + $$))
as_user=(setpriv --reuid="$user" --regid="$user" --clear-groups)
"${as_user[@]}" true 2>/dev/null || skip "only root can become another user"
cp "$BUILD"/{bin/mpiexec,lib/libmpi_abi.so.1,tests/cli/window_probe} "$scratch"
chmod 755 "$scratch"
cd "$scratch" || exit
export LD_LIBRARY_PATH=$scratch FARSIDE_NODES=2 FARSIDE_RDMA_DEVICE=double0
with_threads() { "${as_user[@]}" prlimit --nproc="$1" ./mpiexec -n 2 ./window_probe 100 "${@:2}"; }

# The launcher and the ranks are three, the ranks' agents make five, and UCX's threads seven.
for limit in 3 4 5 6; do
    FARSIDE_MTL=ucx expect 16 with_threads $limit
    [[ $output == *'forces ucx, which cannot run: '*'ulimit '*-u* ]] || fail "no reason was given"
done
expect 0 with_threads 5 ucx
lines 1 '^pt2pt$'
expect 0 with_threads 16 ucx
lines 1 '^ucx$'
