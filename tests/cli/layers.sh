#!/bin/bash
# The layer check accepts a small tree that keeps its rules, and names each rule that a change breaks.
source tests/cli/check.bash

command -v python3 >/dev/null || skip "the layer check needs Python"
check=$PWD/scripts/check-layers
cd "$scratch" || exit

write() { # FILE LINE...
    mkdir -p "${1%/*}"
    printf '%s\n' "${@:2}" >"$1"
}

# Adds a line to a file of the sound tree, expects a complaint, and takes the line out again.
refuses() { # FILE LINE COMPLAINT
    echo "$2" >>"$1"
    expect 1 "$check"
    lines 1 "$3"
    sed -i '$d' "$1"
}

compile() { # NAME
    expect 0 cc -c "src/core/$1.c" -o "obj/src/core/$1.o"
}

write src/core/low.h ''
write src/core/high.h '#include "core/low.h"'
write src/mpi/api.h '#include "core/high.h"'
write src/osc/component.h '#include "core/low.h"'
write src/osc/sm/sm.h '#include "osc/component.h"'
write src/osc/rdma/rdma.h '// rdma may name itself.'
write src/osc/components.c '#include "osc/sm/sm.h"'
write src/osc/sync/state.h ''
write src/osc/sync/lock.h '#include "osc/window/window.h"'
write src/osc/window/window.h '#include "osc/sync/state.h"'
write src/core/low.c 'int low(void) { return 0; }'
write src/core/middle.c 'int low(void);' 'int middle(void) { return low(); }'
write src/core/high.c 'int middle(void);' 'int high(void) { return middle(); }'
mkdir -p obj/src/core
for name in low middle high; do compile "$name"; done
expect 0 "$check" obj/src/core/*.o

refuses src/core/low.c '#include "mpi/api.h"' 'low.c, line 2: .* mpi/ is not below core/'
refuses src/osc/window/window.h '#include "osc/sync/lock.h"' 'sync/ is not below window/'
refuses src/osc/rdma/rdma.h '#include "osc/sm/sm.h"' 'only src/osc/components.c may include'
refuses src/osc/sm/sm.h '#include "osc/sync/state.h"' 'only the rooms above the components'
refuses src/osc/sync/state.h '#include "osc/sync/lock.h"' 'a header of declarations'
refuses src/mpi/api.h '// pt2pt' 'api.h, line 2: names a component'
refuses src/osc/sync/lock.h '// on rdma' 'lock.h, line 2: names a component'
refuses src/core/low.h '#include "high.h"' 'src/core/low.h includes src/core/high.h'

write src/core/low.c 'int high(void);' 'int low(void) { return high(); }'
compile low
expect 1 "$check" obj/src/core/*.o
lines 1 '^a circle:'
lines 3 ' uses '
lines 1 'src/core/low.c uses src/core/high.c \(high\)'

write src/osc/attic/box.h ''
expect 1 "$check"
lines 1 'box.h: .* knows no such room'
