#!/bin/bash
# A program that is built with a sanitizer, against the ordinary library, gets the reports that it
# deserves and no others.
source tests/cli/check.bash
[[ -z ${SANITIZE:-} ]] || skip "this needs a library without sanitizers"
readonly RACE=66
export ASAN_OPTIONS=$ASAN_OPTIONS:symbolize=0 TSAN_OPTIONS=symbolize=0

# Whether the compiler has the sanitizer, and this kernel's address space suits it.
builds() { # COMPILER SANITIZER PROGRAM
    echo 'int main(void) { return 0; }' | "$1" -fsanitize="$2" -x c - -o "$scratch/empty" 2>/dev/null &&
        "$scratch/empty" 2>/dev/null || return
    expect 0 "$1" -fsanitize="$2" -O1 -g -pthread -I"$BUILD/include" "tests/cli/$3.c" -o "$scratch/$3" \
        -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmpi_abi
}

run() { expect "$1" timeout 30 mpiexec -n "$2" "$scratch/$3" "${@:4}"; }

check_threads() {
    run 0 2 sanitized_threads
    FARSIDE_CMA=0 run 0 2 sanitized_threads
    FARSIDE_NODES=2 FARSIDE_MTL=tcp FARSIDE_OSC=pt2pt run 0 2 sanitized_threads
    if farside-info | grep -qE 'osc +ucx +priority'; then
        FARSIDE_NODES=2 FARSIDE_MTL=ucx FARSIDE_OSC=ucx run 0 2 sanitized_threads
    fi
    for race in variable buffer; do
        run $RACE 2 sanitized_threads $race
        lines 2 'WARNING: ThreadSanitizer: data race'
    done
}

is_caught() { # RANKS SOURCE BYTES MISTAKE
    run 1 "$1" sanitized_memory "${@:2}"
    lines 1 'ERROR: AddressSanitizer: use-after-poison'
    lines 1 '^WRITE of size 1 '
}

check_memory() {
    for source in memory window shared; do
        run 0 2 sanitized_memory $source 5000 none
        for mistake in before after freed; do is_caught 1 $source 13 $mistake; done
        is_caught 2 $source 1048576 after
    done
    run 0 1 sanitized_memory window 4000000 none
}

checked=0
for compiler in gcc clang; do
    if builds $compiler thread sanitized_threads; then check_threads && checked=$((checked + 1)); fi
    if builds $compiler address sanitized_memory; then check_memory && checked=$((checked + 1)); fi
done
echo "$checked of 4 pairs of a compiler and a sanitizer were checked"
((checked > 0)) || skip "no compiler here has a sanitizer that runs"
