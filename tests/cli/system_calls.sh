#!/bin/bash
# Once it is warm, RDMA needs no system call of the library's, but for one that checks a cached
# registration. Each call's stack tells those from the ones that the verbs double makes.
# seconds: 120
source tests/cli/check.bash
[[ -z ${SANITIZE:-} ]] || skip "sanitizers make system calls of their own"
strace -k -o /dev/null true 2>/dev/null || skip "strace cannot show stacks here"
(($(nproc) >= 2)) || skip "a rank that shares its core yields it while it waits"
export LD_LIBRARY_PATH=$BUILD/tests/verbs-double FARSIDE_NODES=2 DOUBLE_PROFILE=connectx6

# The repeater calls getpgrp before its loop, and getppid after it.
makes() { # SYSTEM-CALLS OPERATION COUNT
    expect 0 timeout 100 mpiexec -n 1 strace -k -o "$scratch/trace" repeater "$2" "$3" 1 : \
        -n 1 repeater "$2" "$3" 1
    output=$(awk '
        function judge() { if (inside && ours && !doubles) print call; ours = doubles = 0 }
        /^ > .*libibverbs/ { doubles = 1 }
        /^ > .*libmpi_abi/ { ours = 1 }
        /^ > / { next }
        { judge(); call = $0 }
        /^getppid/ { marks++; inside = 0 }
        /^getpgrp/ { marks++; inside = 1 }
        END { if (marks < 2) print "the loop was not found" }' "$scratch/trace")
    lines "$1" .
}

makes 0 mixture 300
makes 16 large-put 16
