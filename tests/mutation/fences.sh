#!/bin/bash
# The litmus tests can fail: each does so when its fence is taken out of a copy of the library.
# seconds: 600
source tests/cli/check.bash
(($(nproc) >= 2)) || skip "a reordering shows only while two ranks run at once"

tree=$scratch/tree litmus=build/tests/mpi/rma/memory_order
mkdir "$tree"
cp -r Makefile include scripts src tests tools "$tree"

build() {
    expect 0 env -u BUILD -u SANITIZE make -C "$tree" -j "$(nproc)" CFLAGS=-O2 WHOLE_LIBRARY_FLAGS= \
        "$litmus"
}

# It stops at the first reordering. That can take long where the two ranks seldom run at once.
run_litmus() { # NAME
    TEST_ROUNDS=10000000 mpiexec -n 2 "$tree/$litmus" "$1"
}

# Of names with commas between them, one must fail.
shows_reordering() { # NAME[,NAME...]
    local name
    for name in ${1//,/ }; do
        output=$(run_litmus "$name" 2>&1) && continue
        grep -q rounds_in_which_neither_saw <<<"$output" || fail "$name failed in another way"
        return
    done
    fail "$1 passed without its fence"
}

fails_without_fence() { # FILE LITMUS...
    local names
    expect 0 grep -c 'fs_fence();' "$1"
    sed 's/fs_fence();/atomic_signal_fence(memory_order_seq_cst);/' "$1" >"$tree/$1"
    build
    for names in "${@:2}"; do shows_reordering "$names"; done
    cp "$1" "$tree/$1"
}

build
expect 0 mpiexec -n 2 "$tree/$litmus"
fails_without_fence src/osc/sync/flush.c sync
fails_without_fence src/osc/sync/lock.c unlock_nocheck,unlock_store
fails_without_fence src/osc/sync/lock_all.c unlock_all_store,unlock_all_nocheck
fails_without_fence src/osc/access/mapped.h flush flush_accumulate flush_all order
