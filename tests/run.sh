#!/bin/bash
# usage: tests/run.sh BUILD_FOLDER SUITE...
#
#   unit   the cmocka programs that were built from tests/unit/
#   cli    the test_ functions of tests/cli/*.sh, in parallel, with any GPU hidden
#   gpu    the test_ functions of tests/gpu/*.sh, one at a time; skipped without a GPU
#   browser, slurm, install, endurance   those of the folders by these names, one at a time, with any GPU hidden
#
# TESTS is a regular expression that selects by name, as in TESTS='cli/watchdog|unit/table'.
# With KEEP=1 the tests' folders are left in place.
set -u
shopt -s nullglob

readonly SKIPPED=77
LIMIT_SECONDS=240

usage() {
    echo 'usage: tests/run.sh BUILD_FOLDER unit|cli|gpu|browser|slurm|install|endurance...' >&2
    exit 2
}

[[ $# -ge 2 && -d $1 ]] || usage
BUILD=$(realpath "$1")
ROOT=$(realpath "$(dirname "$0")/..")
export BUILD ROOT
shift
for suite; do [[ $suite =~ ^(unit|cli|gpu|browser|slurm|install|endurance)$ ]] || usage; done
cd "$ROOT" || exit 2
work=$(realpath "$(mktemp -d)") || exit 2
: >"$work/outcomes"

finish() {
    local running
    mapfile -t running < <(jobs -p)
    [[ ${#running[@]} -eq 0 ]] || kill "${running[@]}" 2>/dev/null
    wait
    if [[ -n ${KEEP-} ]]; then echo "kept $work" >&2; else rm -rf "$work"; fi
}
trap finish EXIT
trap 'exit 130' INT TERM HUP

selected() { [[ $1 =~ ${TESTS:-.} ]]; }

# record OUTCOME COUNT
record() { echo "$1 $2" >>"$work/outcomes"; }

# show_failure NAME STATUS LOG: in one write, since other tests print meanwhile.
show_failure() {
    local why="exit status $2"
    [[ $2 -ne 124 && $2 -ne 137 ]] || why="no end after $LIMIT_SECONDS s"
    printf 'FAIL  %s (%s)\n%s\n' "$1" "$why" "$(tail -n 150 "$3" | cut -c 1-400 | sed 's/^/    /')"
}

# limited COMMAND...: timeout makes a process group of its own, which the terminal's interrupt does not reach.
limited() {
    timeout -k 5 "$LIMIT_SECONDS" "$@" </dev/null &
    local child=$!
    trap 'kill "$child"; wait; exit 130' TERM
    wait "$child"
}

run_unit() {
    local name=unit/$1 log=$work/$1.log status passed failed skipped
    CMOCKA_MESSAGE_OUTPUT=stdout limited "$BUILD/unit/test_$1" >"$log" 2>&1
    status=$?
    passed=$(grep -ac '^\[       OK \]' "$log")
    skipped=$(grep -aE '^\[  SKIPPED \] \w+$' "$log" | sort -u | wc -l)
    failed=$(($(grep -ac '^\[ RUN      \]' "$log") - passed - skipped))
    # A program can fail outside its tests: in a setup, in a sanitizer's last check, or by running none.
    ((failed > 0 || (status == 0 && passed + skipped > 0))) || failed=1
    record passed "$passed"
    record skipped "$skipped"
    record failed "$failed"
    if ((failed)); then
        grep -av -e '^\[       OK \]' "$log" >"$log.short"
        show_failure "$name" "$status" "$log.short"
    else
        echo "ok    $name ($passed tests)"
    fi
}

# run_function NAME FILE FUNCTION
run_function() {
    local folder=$work/${1//\//-} started=$SECONDS status
    mkdir "$folder" && cd "$folder" || return
    # shellcheck disable=SC2016 # for the inner shell
    limited bash -c '. "$ROOT/tests/lib.sh"; . "$1"; "$2"' test "$ROOT/$2" "$3" >"$folder.log" 2>&1
    status=$?
    case $status in
    0) record passed 1 && echo "ok    $1 ($((SECONDS - started)) s)" ;;
    "$SKIPPED") record skipped 1 && echo "skip  $1: $(tail -n 1 "$folder.log")" ;;
    *) record failed 1 && show_failure "$1" "$status" "$folder.log" ;;
    esac
    [[ -n ${KEEP-} ]] || rm -rf "$folder"
}

# start MOST COMMAND...: in the background, once fewer than MOST are at work.
start() {
    while (($(jobs -pr | wc -l) >= $1)); do wait -n; done
    "${@:2}" &
}

# run_functions SUITE MOST [REASON TO SKIP]
run_functions() {
    local file function functions name
    for file in "tests/$1"/*.sh; do
        mapfile -t functions < <(sed -n 's/^\(test_\w*\)() {$/\1/p' "$file")
        for function in "${functions[@]}"; do
            name=$1/$(basename "$file" .sh)/${function#test_}
            selected "$name" || continue
            if [[ -n ${3-} ]]; then
                record skipped 1 && echo "skip  $name: $3"
            else
                start "$2" run_function "$name" "$file" "$function"
            fi
        done
    done
}

for suite; do
    case $suite in
    unit)
        for source in tests/unit/test_*.c; do
            stem=$(basename "$source" .c)
            if selected "unit/${stem#test_}"; then start "$(nproc)" run_unit "${stem#test_}"; fi
        done
        ;;
    cli) CUDA_VISIBLE_DEVICES=-1 run_functions cli "$(nproc)" ;;
    browser | slurm | install | endurance) CUDA_VISIBLE_DEVICES=-1 run_functions "$suite" 1 ;;
    # The tool under test is not asked, so that no fault of its own can skip these. PyTorch's builds take minutes.
    gpu) LIMIT_SECONDS=480 run_functions gpu 1 "$(nvidia-smi -L 2>/dev/null | grep -q '^GPU' || echo 'no GPU')" ;;
    esac
    wait
done

awk '{ n[$1] += $2 }
    END {
        printf "%d passed, %d failed, %d skipped\n", n["passed"], n["failed"], n["skipped"]
        exit n["failed"] > 0 || n["passed"] + n["skipped"] == 0
    }' "$work/outcomes"
