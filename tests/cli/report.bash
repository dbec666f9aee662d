#!/bin/bash
# For scripts that read the report of a job that ran in the current folder.
source tests/cli/check.bash
command -v python3 >/dev/null || skip "reading the report needs python3"

# A Python expression on report.json, in which its keys are variables.
holds() { # EXPRESSION
    expect 0 python3 -c 'import json, sys
report = json.load(open("report.json", encoding="utf-8"))
sys.exit(0 if eval(f"({sys.argv[1]})", dict(report)) else f"false: {sys.argv[1]}\n{report}")' "$1"
}

# A window has this advice if, and only if, the time that was measured for a pattern matters.
weighs() { # WINDOW TOPIC PATTERN PERCENT [SHARE]
    local stake="int(windows[$1]['evidence']['$3']['ns'] * ${5:-1}) // ranks"
    holds "windows[$1]['at_stake_ns'].get('$2') == ($stake if $stake * 100 >= elapsed_ns * $4 else None)"
    holds "('At stake: up to' in windows[$1]['advice'].get('$2', '')) == ('$2' in windows[$1]['at_stake_ns'])"
}
