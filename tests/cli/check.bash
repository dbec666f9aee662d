#!/bin/bash
# What every script test sources. tests/run starts them in the project's root, with BUILD set.
set -uo pipefail
PATH=$BUILD/bin:$BUILD/tests/cli:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
output=
project_root=$PWD
# The promised limit on the time from a rank's failure to the job's end.
# shellcheck disable=SC2034
FAILURE_SECONDS=$((5 * ${TIME_FACTOR:-1}))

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

# The place of the line that ends with the comment @MARK, as a pattern for FILE:LINE.
line_of() { # SOURCE MARK
    echo "[^ ]*${1##*/}:$(grep -n "@$2\$" "$project_root/$1" | cut -d: -f1)"
}

knows_lines() { grep -q 'FS_HAVE_LIBDW=1' "$BUILD/config.mk"; }

# As `lines`, for a pattern with FILE:LINE in it. A build without libdw prints an offset instead.
places() { # COUNT PATTERN
    if knows_lines; then lines "$@"; else grep -qE '\+0x[0-9a-f]+' <<<"$output" || fail "no offset"; fi
}

eventually() { # COMMAND...
    for _ in {1..200}; do
        "$@" && return
        sleep 0.05
    done
    fail "this never held: $*"
}

skip() { # REASON
    echo "$1"
    exit 77
}

# Starts this script again as root of its own namespaces, which unshare's options name.
isolate() { # OPTION...
    [[ -z ${TEST_IS_ISOLATED:-} ]] || return 0
    local unshare=(unshare "$@")
    ((EUID == 0)) || unshare+=(--map-root-user)
    "${unshare[@]}" true 2>/dev/null || skip "this machine allows no private namespaces"
    rm -rf "$scratch"
    TEST_IS_ISOLATED=1 exec "${unshare[@]}" "$0"
}
