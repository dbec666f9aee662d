#!/bin/bash
# The report's counts are exact, its text is safe, and failing to write it costs the job nothing.
source tests/cli/report.bash
cd "$scratch" || exit
halo=$BUILD/examples/halo
export FARSIDE_REPORT=report.html

run() { # RANKS PROGRAM...
    rm -f report.*
    expect 0 timeout 30 mpiexec -n "$@"
}

page() { output=$(<report.html); }

# Each of 100 steps puts a row of 512 bytes to each neighbour in a ring.
run 5 "$halo"
holds 'traffic["by"] == "rank" and traffic["operations"] ==
    [[100 * ((a - b) % 5 in (1, 4)) for a in range(5)] for b in range(5)]'
holds 'traffic["bytes"] == [[512 * n for n in row] for row in traffic["operations"]]'
holds 'totals["verbs"]["put"]["sizes"] == [1000 * (limit == 512) for limit in size_limits]'
holds 'totals["routes"]["mapped"] == {"operations": 1000, "bytes": 512000}'
holds '{kind: s["calls"] for kind, s in totals["synchronisation"].items() if s.get("calls")} ==
    dict(post=500, start=500, complete=500, wait=500, free=5, operation=1000)'
holds '[(w["name"], w["component"], w["ranks"], w["bytes"], w["verbs"], w["advice"])
    for w in windows] == [("halos", "sm", 5, 5120, totals["verbs"], {})]'
page
output=$(grep -o "title='[^']*'" report.html)
lines 20 "rank [0-4] to rank [0-4]: 100 operations, 50 KiB" # in two maps
lines 4 'rank 0 to rank [14]:'
page
lines 0 'src=|href=[^#]|url\(|<script'

# A job with more ranks than rows goes by node, or in blocks.
FARSIDE_NODES=2 FARSIDE_MTL=tcp FARSIDE_REPORT_ROWS=3 run 4 "$halo"
holds 'traffic["by"] == "node" and traffic["operations"] == [[200, 200], [200, 200]]'
holds 'totals["routes"]["mapped"]["operations"] == 400'
FARSIDE_REPORT_ROWS=2 run 3 "$halo"
holds 'traffic["per_row"] == 2 and traffic["operations"] == [[200, 200], [200, 0]]'

run 3 watched mixed
holds 'traffic["operations"] == [[0, 10013, 3], [0, 0, 0], [0, 0, 0]]'
holds '[verb["operations"] for verb in windows[0]["verbs"].values()] == [0, 13, 1, 1, 1]'
holds 'windows[0]["verbs"]["get"]["sizes"] == [1] * 13 + [0] * 7'
holds 'windows[0]["synchronisation"]["flush"]["calls"] == 13'
holds 'windows[0]["name"] == "<script>alert(\"&\")</script>\\\n\ufffd \xe9"'
holds 'windows[1]["routes"]["unmapped"] == {"operations": 10000, "bytes": 80000}'
holds 'windows[0]["advice"] == {} and set(windows[1]["advice"]) <= {"map_memory"}'
holds 'windows[1]["evidence"]["small_unmapped"]["count"] == 10000'
weighs 1 map_memory small_unmapped 1
advised=$(grep -c '"map_memory": "' report.json)
page
lines 0 '<script'
lines 1 '&#x003c;script&#x003e;alert\(&#x0022;&#x0026;'
lines "$advised" 'particles.*10,000 small puts.*MPI_Alloc_mem.*FARSIDE_MAP_USER_MEMORY=1.*At stake'
run 2 watched mostly-idle
weighs 1 map_memory small_unmapped 1

FARSIDE_NODES=2 FARSIDE_MTL=tcp FARSIDE_OSC=pt2pt run 2 watched mixed
holds 'totals["routes"]["messages"]["operations"] == 10016'
holds 'windows[1]["evidence"]["joinable_transfers"]["count"] == 9999'
weighs 1 combine_transfers small_transfers 1 '9999.0 / 10000'
FARSIDE_NODES=2 FARSIDE_MTL=tcp FARSIDE_OSC=pt2pt run 2 watched flushed-puts
holds '[windows[0]["evidence"][e]["count"] for e in ("joinable_transfers", "lone_flushes")] == [0, 9999]'
holds '"combine_transfers" not in windows[0]["advice"]'
weighs 0 flush_less lone_flushes 1
on_double() { FARSIDE_NODES=2 LD_LIBRARY_PATH=$BUILD/tests/verbs-double run 2 watched "$1"; }
on_double mixed
holds '[route["operations"] for route in totals["routes"].values()] == [0, 0, 10013, 3]'
on_double counter
holds '[route["operations"] for route in totals["routes"].values()] == [0, 0, 9993, 7]'
holds 'windows[0]["advice"] == {}' # each flush gave a value that the next step may have needed
FARSIDE_NIC_ATOMICS_AFTER=0 on_double counter
holds 'windows[0]["evidence"]["cpu_atomics"]["count"] == 10000'
weighs 0 use_word_mode cpu_atomics 1

run 2 watched many-windows
holds 'windows_made == 302 and totals["verbs"]["put"]["operations"] == 604'
holds 'all(w["verbs"]["put"]["operations"] == 2 * w["count"] for w in windows)'
holds 'windows[0]["name"] == "first" and all(w["name"] == w["site"] for w in windows[1:])'
knows_lines && holds '[w["count"] for w in windows] == [1, 300, 1]'
page
places 1 "<bdi>$(line_of tests/cli/watched.c window)</bdi><br>.*>300<"
places 1 "<bdi>$(line_of tests/cli/watched.c last)</bdi><br>"
lines 0 'not listed'

run 2 watched many-names
holds 'len(windows) == 1025 and windows[1023]["name"] == "step 1023" and windows[-1]["count"] == 1976'
holds 'all(w["verbs"]["put"]["operations"] == 2 * w["count"] for w in windows)'

for typed in ' report.HTML :report.HTML' report:report.html report.json:report.html ./:report.html; do
    FARSIDE_REPORT=${typed%:*} run 1 "$halo"
    [[ -s ${typed#*:} && -s report.json ]] || fail "\"${typed%:*}\" gave $(ls)"
done

FARSIDE_REPORT=absent/report.html run 2 "$halo"
lines 1 'on 2 ranks, 0 wrong cells'
lines 2 'report: cannot write .*/absent/report\.(html|json), .*No such file or directory'
ln -s /dev/full full.html
FARSIDE_REPORT=full.html run 2 "$halo"
lines 1 'report: cannot write .*/full\.html, .*No space left on device'

FARSIDE_REPORT='' run 1 "$halo" : -n 1 env FARSIDE_REPORT=report.html "$halo"
lines 1 'no report, since FARSIDE_REPORT is not set on every rank'
[[ ! -e report.html ]] || fail "a report of half a job was written"
