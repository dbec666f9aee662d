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
