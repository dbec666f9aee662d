#!/bin/bash
# What every script test sources. tests/run starts them in the project's root, with BUILD set.
set -uo pipefail
PATH=$BUILD/bin:$BUILD/tests/cli:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
output=

fail() {
    printf '%s:%s: %s\n%s\n' "$0" "${BASH_LINENO[-2]}" "$1" "$output"
    exit 1
}

# Runs a command, checks its status, and keeps both of its streams in $output.
expect() { # STATUS COMMAND...
    local status=0
    output=$("${@:2}" 2>&1) || status=$?
    [[ $status == "$1" ]] || fail "status $status, not $1"
}

# How many lines of the output match an extended regular expression.
lines() { # COUNT PATTERN
    local found
    found=$(grep -cE -- "$2" <<<"$output")
    [[ $found == "$1" ]] || fail "$found lines match \"$2\", not $1"
}

eventually() { # COMMAND...
    for _ in {1..200}; do
        "$@" && return
        sleep 0.05
    done
    fail "this never held: $*"
}
