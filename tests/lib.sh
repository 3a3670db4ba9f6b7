# shellcheck shell=bash
# What the cli and gpu tests share. A test starts in an empty folder, and any command that fails ends it.
set -Eeuo pipefail
shopt -s inherit_errexit
trap 'echo "failed: $BASH_COMMAND (${BASH_SOURCE[0]-}:$LINENO)" >&2' ERR

export FLAGMATRIX=$BUILD/flagmatrix PROGRAMS=$ROOT/tests/programs
export XDG_CACHE_HOME=$PWD/cache
export STORE=$XDG_CACHE_HOME/flagmatrix
export PATH=$PATH${CUDA_HOME:+:$CUDA_HOME/bin}${CUDA_PATH:+:$CUDA_PATH/bin}:$ROOT/.deps/cuda/bin:/usr/local/cuda/bin:$ROOT/.deps/bin
# A sanitizer's usual status, 1, would pass for a failing verdict.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
# The folder that run writes and the assertions read.
REPORT=report

fail() {
    local frame
    echo "failed: $*" >&2
    for ((frame = 1; frame < ${#FUNCNAME[@]}; frame++)); do
        [[ ${FUNCNAME[frame]} != test_* ]] || echo "    at ${BASH_SOURCE[frame]}:${BASH_LINENO[frame - 1]}" >&2
    done
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

# equal ACTUAL WANTED [WHAT]
equal() { [[ $1 == "$2" ]] || fail "${3:-it} is \"$1\", not \"$2\""; }

# matches TEXT REGEX [WHAT]
matches() { [[ $1 =~ $2 ]] || fail "${3:-it} is \"$1\", which does not match /$2/"; }

# exits STATUS COMMAND...: keeps what it printed for `said`.
exits() {
    local wanted=$1 status=0
    shift
    echo "\$ $*"
    "$@" >said.txt 2>&1 || status=$?
    cat said.txt
    equal "$status" "$wanted" 'the exit status'
}

# write_script PATH LINE...
write_script() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
    chmod +x "$1"
}

# The default toolkit's folder.
toolkit() { realpath "$("${NVCC:-nvcc}" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p')/.."; }

said() { grep -Eq -- "$1" said.txt || fail "the command did not print /$1/"; }

# run STATUS ARGUMENT...: flagmatrix run, with ./matrix.csv, into $REPORT.
run() { exits "$1" "$FLAGMATRIX" run -m matrix.csv -o "$REPORT" "${@:2}"; }

# matrix VALUE[=FLAGS]...: writes a ./matrix.csv of one axis, "v". Its variants are baseline, v=SECOND, v=THIRD...
matrix() {
    local value flags
    echo axis,value,flags >matrix.csv
    for value; do
        flags=''
        [[ $value != *=* ]] || flags=${value#*=}
        echo "v,${value%%=*},\"${flags//\"/\"\"}\"" >>matrix.csv
    done
}

# modes MODE...: a matrix whose values define MODE as their own names.
modes() {
    local mode values=()
    for mode; do values+=("$mode=-DMODE=$mode"); done
    matrix "${values[@]}"
}

# cells FILE COLUMN [COLUMN=VALUE...]: that column of the report's rows that have those values.
cells() { awk -f "$ROOT/tests/cli/cells.awk" -- "${@:2}" <"$REPORT/$1"; }

# rows FILE [COLUMN=VALUE...]: how many there are.
rows() { cells "$1" case "${@:2}" | wc -l; }

# result VALUE COLUMN: of the variant with that value on the axis v.
result() { cells results.csv "$2" "axis_v=$1"; }

# verdict VALUE VERDICT [DETAIL REGEX]
verdict() {
    local detail
    detail=$(result "$1" detail)
    equal "$(result "$1" verdict)" "$2" "the verdict of $1 ($detail)"
    matches "$detail" "${3:-.*}" "the detail of $1"
}

# printed VARIANT: the standard output of its latest run.
printed() {
    local hash
    hash=$(cells runs.csv stdout "variant=$1" | tail -n 1)
    [[ -z $hash ]] || cat "$(find "$REPORT/outputs" -type f -name "$hash*")"
}

# eventually COMMAND...: waits until it succeeds.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain for: $*"
        sleep 0.05
    done
}

# in_background ARGUMENT...: as run, but it only starts the tool, as the process $STARTED.
in_background() {
    # Without job control, a command in the background would ignore SIGINT.
    set -m
    "$FLAGMATRIX" run -m matrix.csv -o "$REPORT" "$@" </dev/null &
    STARTED=$!
    set +m
    trap 'kill -KILL $(jobs -p) 2>/dev/null || true' EXIT
}

# ends_with STATUS [PROCESS]
ends_with() {
    local status=0
    wait "${2:-$STARTED}" || status=$?
    equal "$status" "$1" 'the exit status'
}

# recorded MODE LEAST: whether programs/misbehave.c has that many lines in $RECORD.
recorded() { [[ -f $RECORD && $(grep -c "^$1 " "$RECORD") -ge $2 ]]; }

# Whether every process in $RECORD has ended.
all_ended() {
    local pid
    while read -r _ pid; do
        ! grep -qs '^State:\s*[^Z[:space:]]' "/proc/$pid/status" || return 1
    done <"$RECORD"
}
