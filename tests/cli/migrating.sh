#!/bin/bash
# Runs every sample in the table of options of docs/migrating.md, and checks the effect of its row.
# shellcheck disable=SC2016 # the ranks' shells expand these
source tests/cli/check.bash

[[ $(taskset -c 0,1 nproc) == 2 ]] || skip 'this needs CPUs 0 and 1'
[[ $(</sys/devices/system/cpu/cpu1/topology/thread_siblings_list) == 1* ]] ||
    skip 'this needs CPUs 0 and 1 to be on different cores'
mapfile -t rows < <(sed -n '/^| Options | Effect |$/,/^$/s/^| \(`[^|]*`\) |.*/\1/p' docs/migrating.md)
((${#rows[@]} > 40)) || fail "the table was not found"

cd "$scratch" || exit
mkdir tools hydra
echo localhost slots=2 >hosts
printf '%s\n' '-n 2 echo first' 'echo second' >programs
printf '#!/bin/sh\necho found\n' >tools/true
printf '#!/bin/bash\necho $(<"${1#-f=}") "$HYDRA_LAUNCHER" "$HYDRA_LAUNCHER_EXEC"\n' >hydra/mpiexec.hydra
chmod +x tools/true hydra/mpiexec.hydra
export B=2 C=3

run() { # STATUS ARGUMENT...
    expect "$1" taskset -c 0,1 mpiexec "${sample[@]}" "${@:2}"
}

prints() { # TEXT ARGUMENT...
    run 0 "${@:2}"
    [[ $(sort <<<"$output" | xargs) == "$1" ]] || fail "${sample[*]} does not print \"$1\""
}

# Each word is a rank's CPUs, on a host of the shape that hwloc is told of.
binds() { # 'RANK:CPUS...' SHAPE [OPTION...]
    HWLOC_SYNTHETIC=$2 prints "$1" "${@:3}" sh -c 'echo $PMI_RANK:$(taskset -cp $$ | sed "s,.* ,,")'
}
ONE_SOCKET='package:1 numa:1 l3:1 core:2 pu:1' TWO_SOCKETS='package:2 numa:1 l3:1 core:1 pu:1'

hands_over() { # TEXT ARGUMENT...
    PATH=$scratch/hydra:$PATH prints "$1" -hosts a:2,b:2 "${@:2}" true
}

write_both=(-n 2 sh -c 'echo "out $PMI_RANK"; echo "err $PMI_RANK" >&2')

writes() { # OUTPUT-FILE ERROR-FILE
    [[ $(cat "$1" "$2" | xargs) == 'out 1 err 1' ]] || fail "${sample[*]} does not write $1 and $2"
    rm "$1" "$2"
}

check_row() { # FIRST-SAMPLE
    case $1 in
    '-n 2' | '-hosts localhost:2' | '-hostfile hosts') prints '2 2' printenv PMI_SIZE ;;
    '-ppn 2') prints '2 2' printenv PMI_SIZE && hands_over 'a:2 b:2 c:2' -hosts c ;;
    --pernode) hands_over 'a:1 b:1' ;;
    '--map-by ppr:1:socket') binds 0:0,1 "$ONE_SOCKET" && binds '0:0 1:1' "$TWO_SOCKETS" ;;
    '--map-by slot') hands_over 'a:2 b:2' && binds '0:0 1:1' "$ONE_SOCKET" -n 2 ;;
    '--map-by node') hands_over 'a:1 b:1' -n 4 ;;
    '--map-by socket' | '--bind-to socket')
        binds '0:0,1 1:0,1' "$ONE_SOCKET" -n 2
        binds '0:0 1:1 2:0' "$TWO_SOCKETS" -n 3
        ;;
    '--map-by numa') binds '0:1 1:0' 'numa:2(indexes=1,0) core:1 pu:1' -n 2 ;;
    '--map-by slot:PE=2' | '--bind-to none') binds 0:0,1 "$ONE_SOCKET" ;;
    '--bind-to core') binds '0:0 1:1 2:0' "$ONE_SOCKET" -n 3 && binds 0:0 "$ONE_SOCKET" -q -x OMP_NUM_THREADS=2 ;;
    '--bind-to hwthread') binds '0:0 1:1' "$ONE_SOCKET" -n 2 ;;
    --use-hwthread-cpus)
        run 2 -n 3 --nooversubscribe true
        lines 1 'ask for 3 hardware threads'
        ;;
    '--cpu-set 1') binds '0:1 1:1' "$ONE_SOCKET" -n 2 ;;
    '-bind-to user:1,0') binds '0:1 1:0' "$ONE_SOCKET" -n 2 ;;
    --report-bindings) prints 'mpiexec: rank 0 is bound to CPUs 0' true ;;
    --oversubscribe) prints '3 3 3' -n 3 printenv PMI_SIZE ;;
    --nooversubscribe) run 0 -n 2 true && run 2 -n 3 true ;;
    '-x A=1') prints 1 printenv A ;;
    '-x B') prints '2 3' sh -c 'echo $B $C' ;;
    -genvnone) prints none sh -c 'echo $B $C none' ;;
    '-genvlist B') prints 2 sh -c 'echo $B $C' ;;
    '-wdir /') prints / pwd ;;
    '-path tools') prints found true ;;
    '-configfile programs') prints 'first first second' ;;
    --tag-output) prints '[0] a [1] a' -n 2 echo a ;;
    '-prepend-pattern %r:') prints '0:a 1:a' -n 2 echo a ;;
    --timestamp-output) run 0 echo a && lines 1 '^[0-9-]{10}T[0-9:]{8} a$' ;;
    --merge-stderr-to-stdout)
        output=$(mpiexec "${sample[@]}" "${write_both[@]}" 2>/dev/null)
        lines 4 '^(out|err) [01]$'
        ;;
    '--output-filename logs') prints 'err 0 err 1 out 0 out 1' "${write_both[@]}" && writes logs/1/rank.1/std{out,err} ;;
    '--output file=log') prints 'err 0 err 1 out 0 out 1' "${write_both[@]}" && writes log.1.{out,err} ;;
    -outfile-pattern*) prints '' "${write_both[@]}" && writes {out,err}.1 ;;
    '--stdin 1') prints '[1] typed' -l -n 2 cat <<<typed ;;
    '--timeout 1') run 110 sleep 30 && lines 1 'timed out after 1 s' ;;
    '-iface lo') prints lo printenv FARSIDE_TCP_INTERFACE ;;
    -launcher*) hands_over 'a:2 b:2 fork ssh' ;;
    -v) prints 1 printenv FARSIDE_VERBOSE ;;
    --version) run 0 && lines 1 '^mpiexec \(Farside\) ' ;;
    '--mca pml ob1')
        run 0 --mca btl self echo ran
        lines 1 "^mpiexec: ignoring .*: ${sample[*]}, --mca btl self$"
        lines 2 .
        ;;
    -q) prints ran --mca btl self echo ran ;;
    --rankfile) run 2 true && lines 1 "^mpiexec: ${sample[*]} is not supported; ." ;;
    *) fail "the row of $1 has no check" ;;
    esac
}

for row in "${rows[@]}"; do
    mapfile -t samples < <(grep -oP '(^|, )`\K[^`]+' <<<"$row")
    for text in "${samples[@]}"; do
        read -ra sample <<<"$text"
        check_row "${samples[0]}"
    done
done
