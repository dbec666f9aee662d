#!/bin/bash
# Each tool has a manual page that is well formed, and that has every option of its usage text.
source tests/cli/check.bash
command -v mandoc >/dev/null || skip "mandoc is not installed"

pages=$BUILD/share/man/man1
expect 0 mandoc -T lint -W warning "$pages"/{mpicc,mpicxx,mpifort,mpiexec,mpirun,farside-info,farside-doctor,farside-bench}.1

for tool in mpiexec farside-bench farside-doctor; do
    expect 0 "$tool" --help
    options=$(grep -oP '(?<=\s)--?[a-z][a-z-]*' <<<"$output") || fail "$tool has no options"
    output=$(mandoc -T ascii -O width=1000 "$pages/$tool.1" | sed 's/.\x08//g')
    for option in $options; do
        grep -qE -- " $option\b" <<<"$output" || fail "the page of $tool lacks $option"
    done
done
