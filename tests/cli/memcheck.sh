#!/bin/bash
# seconds: 240
# A correct program is clean under valgrind's memcheck on each component, and what it never
# received stays undefined.
source tests/cli/check.bash
[[ -z ${SANITIZE:-} ]] || skip "valgrind cannot run a build with sanitizers"
memcheck=(valgrind -q --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite
    --show-leak-kinds=definite undefined_bytes)

# The settings of a route in tests/routes.
clean_on() { # ROUTE MPIEXEC-ARGUMENT...
    local variables
    read -ra variables < <(awk -v route="$1" '$1 == route { $1 = $2 = ""; print }' tests/routes)
    echo "On the route $1"
    expect 0 env "${variables[@]//\$BUILD/$BUILD}" timeout 60 mpiexec "${@:2}"
}

for route in default mapped tcp ucx double; do clean_on $route -n 2 "${memcheck[@]}"; done
# The rank that runs by itself must not write into the other behind memcheck's back.
clean_on default -n 1 "${memcheck[@]}" : -n 1 undefined_bytes

clean_on fbtl-posix -n 1 "${memcheck[@]}" "$scratch/file"
if ! farside-info | grep -qE 'uring +(cannot|not)'; then
    clean_on fbtl-uring -n 1 "${memcheck[@]}" "$scratch/file"
fi
