#!/bin/bash
# For the tests of the race checker; tests/checked/scenes.h describes their programs.
source tests/cli/check.bash
readonly FOUND=66
knows_lines || skip "the build had no headers of libdw"

checked() { # STATUS RANKS PROGRAM ARGUMENT...
    expect "$1" timeout $((30 * ${TIME_FACTOR:-1})) mpiexec --check -n "$2" "${@:3}"
}

# Each mark has one finding or warning that names both of its lines, and there are no others.
names_marked_lines() { # SOURCE
    local marks mark topic first second name=${1##*/}
    mapfile -t marks < <(grep -v '^//' "$1" | grep -oE '@[a-z_]+\??' | sort -u)
    for mark in "${marks[@]}"; do
        { read -r first && read -r second; } < <(grep -onE "${mark/\?/[?]}( |$)" "$1" | cut -d: -f1)
        [[ $mark == *\? ]] && topic=warning || topic=race
        lines 1 "^farside\[[0-9]\] $topic: .*$name:($first .*$name:$second|$second .*$name:$first)\b"
    done
    lines "${#marks[@]}" '^farside\[[0-9]\] (race|warning): '
}

plays() { # RANKS PROGRAM SOURCE
    checked $FOUND "$1" "$2"
    names_marked_lines "$3"
    checked 0 "$1" "$2" mended
    lines 0 farside
}
