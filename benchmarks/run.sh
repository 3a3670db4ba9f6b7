#!/bin/bash
# The benchmarks behind docs/performance.md. Each runs both of its sides in one go and prints their ratio.
# usage: benchmarks/run.sh [small] [thrust] [sccache] [generate] [kernels] [recording] [replay] [timing]
#                          [first] [cases] [bundled] [ctest]
# JOBS sets -j. With EVERY=N, the loop over nvcc builds only every Nth variant, and its time is scaled up.
# CASES and CASES_MATRIX name the files for `cases`, and MATRIX the matrix of `bundled`. These two and `first` leave their
# tables and what they printed in the folder KEEP, if that is set.
set -euo pipefail
export LC_NUMERIC=C
here=$(cd "$(dirname "$0")" && pwd)
tool=${FLAGMATRIX:-$here/../build/flagmatrix}
jobs=${JOBS:-$(nproc)}
every=${EVERY:-1}
arch=${ARCH:-sm_90}
cases=${CASES:+$(realpath "$CASES")}
cases_matrix=${CASES_MATRIX:+$(realpath "$CASES_MATRIX")}
keep=${KEEP:+$(realpath -m "$KEEP")}
work=$(mktemp -d)
work=$(realpath "$work")
trap 'rm -rf "$work"' EXIT

# measure COMMAND...: sets wall and cpu, in seconds.
measure() {
    local TIMEFORMAT='%R %U %S' user system
    { time "$@" >log 2>&1; } 2>seconds || { cat log >&2 && exit 1; }
    read -r wall user system <seconds
    cpu=$(calculate "$user + $system")
}

calculate() { awk "BEGIN { printf \"%.${2-1}f\", $1 }"; }
has_gpu() { "$tool" doctor | grep '^GPU  *found' >/dev/null; }

# column NAME FILE, for cells that hold no comma; those in quotes are emptied first.
column() {
    sed -e 's/"[^"]*"//g' -e 's/\r$//' "$2" |
        awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next } { print $at }'
}

# build SOURCE OPTION...: the 136 variants, from a cold store.
build() {
    "$tool" gen "$@" -m "$here/136.csv" --arch "$arch" -j "$jobs" -o out --store store && ninja -C out -j "$jobs" variants
}

# loop SOURCE STEP SCRIPT [PART PARTS]: runs SCRIPT in a folder of its own for every STEPth variant, with the flags as
# arguments; or for one part of those.
loop() {
    "$tool" list -m "$here/136.csv" | awk -F, -v step="$2" 'NR > 1 && NR % step == 0 { sub(/^\047/, "", $2); print $2 }' |
        sed -n "${4-1}~${5-1}p" |
        SOURCE=$1 xargs -r -P "$jobs" -L 1 sh -c "cd \"\$(mktemp -d -p .)\" && $3" sh -arch="$arch"
}

measure_shared() {
    rm -rf out store
    measure build "$1"
    shared_wall=$wall shared_cpu=$cpu
    [ "$(cat out/build/variants/*.csv | grep -c ',ok.$')" = 136 ] || { echo 'a variant did not build' >&2 && exit 1; }
    rm -rf out store
}

# against_loop NAME TURNS: a machine's speed drifts, so the sides take turns: a whole shared build, then a part of the loop.
against_loop() {
    local turn shared=0 looped=0 each='' built
    for turn in $(seq "$2"); do
        measure_shared "$here/$1.cu"
        shared=$(calculate "$shared + $shared_cpu / $2" 3) each+=" $shared_cpu"
        # shellcheck disable=SC2016 # for the loop's shell
        measure loop "$here/$1.cu" "$every" 'nvcc "$@" "$SOURCE"' "$turn" "$2"
        looped=$(calculate "$looped + $cpu")
    done
    built=$(find . -name a.out | wc -l)
    looped=$(calculate "$looped * 136 / $built")
    echo "$1: CPU $(calculate "$shared") s shared (the mean of$each), $looped s for one nvcc call a variant" \
        "($built built): $(calculate "$looped / $shared")x"
}

bench_small() {
    against_loop small 4
    [ "$every" = 1 ] || return 0
    measure build "$here/small.cu" --plain-nvcc
    echo "small: wall $shared_wall s shared, $wall s with --plain-nvcc, at -j $jobs: $(calculate "$wall / $shared_wall")x"
}

bench_thrust() { against_loop thrust 1; }

# The server is a child of this shell, so that its CPU time counts. sccache caches compiles only, so the link is apart.
loop_through_sccache() {
    export SCCACHE_DIR=$PWD/sccache SCCACHE_SERVER_UDS=$PWD/sccache.socket
    SCCACHE_START_SERVER=1 SCCACHE_NO_DAEMON=1 sccache &
    local status=0
    for _ in $(seq 100); do [ -S "$SCCACHE_SERVER_UDS" ] || sleep 0.1; done
    # shellcheck disable=SC2016 # for the loop's shell
    loop "$here/small.cu" "$every" 'sccache nvcc "$@" -c "$SOURCE" -o a.o && nvcc "$@" a.o' || status=$?
    sccache --stop-server
    wait
    return $status
}

bench_sccache() {
    command -v sccache >/dev/null || { echo 'sccache: skipped, since it is not installed' && return; }
    measure_shared "$here/small.cu"
    measure loop_through_sccache
    local built
    built=$(find . -name a.out | wc -l)
    cpu=$(calculate "$cpu * 136 / $built")
    echo "sccache: CPU $shared_cpu s shared, $cpu s through $(sccache --version) ($built built," \
        "$(awk '/^Cache hits  / { print $NF; exit }' log) hits): $(calculate "$cpu / $shared_cpu")x"
}

bench_generate() {
    local axes size memory first=''
    for axes in 3 4; do
        echo axis,value,flags >matrix.csv
        for axis in $(seq $axes); do for value in $(seq 0 9); do echo "a$axis,v$value,-DA$axis=$value"; done; done >>matrix.csv
        size=$((10 ** axes))
        measure "$tool" gen "$here/small.cu" -m matrix.csv -o "cold$size" --store store
        local cold=$wall
        measure "$tool" gen "$here/small.cu" -m matrix.csv -o "warm$size" --store store
        memory=$(/usr/bin/time -f %M "$tool" gen "$here/small.cu" -m matrix.csv -o "again$size" --store store -q 2>&1 || echo 0)
        echo "generate: $size variants in $wall s and $((${memory##*[!0-9]} / 1024)) MB with dry runs kept," \
            "$cold s without${first:+: $(calculate "$wall / $first")x the time of a tenth}"
        first=$wall
    done
}

launch_in_processes() {
    column binary rate/results.csv | sort -u | sed -n 1,10p | while read -r cubin; do
        "$here/launch-once.sh" "$tool" "$cubin" _Z5churnPji 64 128 'out:u32[8192] i32=1000' || return
    done
}

# write_caps LEVEL...: a matrix of 232 register caps at each level of ptxas.
write_caps() {
    echo axis,value,flags
    for level; do echo "ptxas,O$level,-Xptxas -O$level"; done
    for cap in $(seq 24 255); do echo "regs,$cap,-Xptxas -maxrregcount=$cap"; done
}

# check_cubins NAME OPTION...: times `ninja check` after the build, and sets rate.
check_cubins() {
    "$tool" gen "${@:2}" -m matrix.csv --no-timing --no-explain -o rate --store store -q
    ninja -C rate variants >/dev/null
    measure ninja -C rate check
    local cubins
    cubins=$(column same_as rate/results.csv | grep -c '^$')
    rate=$(calculate "$cubins / $wall" 0)
    echo -n "$1: $cubins distinct cubins checked in $wall s, $rate a second; "
}

bench_kernels() {
    has_gpu || { echo 'kernels: skipped, since there is no GPU' && return; }
    write_caps 3 1 0 >matrix.csv
    check_cubins kernels "$here/churn.cu" --kernel churn --grid 64 --block 128 --params 'out:u32[8192] i32=1000'
    measure launch_in_processes
    echo "a process each, $(calculate "10 / $wall") a second: $(calculate "$rate * $wall / 10" 0)x"
}

bench_recording() {
    has_gpu || { echo 'recording: skipped, since there is no GPU' && return; }
    nvcc -arch="$arch" "$here/stir.cu" -o stir
    nvcc -arch="$arch" -ptx "$here/stir.cu" -o stir.ptx
    write_caps 3 2 1 0 >matrix.csv
    check_cubins recording stir.ptx --replay stir:2 --run "$PWD/stir 2 10"
    awk -f "$here/../tests/cli/cells.awk" -- started role=check <rate/runs.csv | date -f - +%s.%3N | sort -n |
        awk 'NR == 1 { first = $1 } END { printf "%.0f a second from the first launch to the last\n", (NR - 1) / ($1 - first) }'
}

# The whole program's side is its build and one run of Release for each distinct program, which is the least it costs.
bench_replay() {
    has_gpu || { echo 'replay: skipped, since there is no GPU' && return; }
    local start launches seconds replayed programs
    nvcc -arch="$arch" "$here/stir.cu" -o stir
    measure ./stir 1 5000 && start=$wall
    measure ./stir 1001 5000
    launches=$(calculate "(10 - $start) / ($wall - $start) * 1000" 0)
    measure ./stir "$launches" 5000 && seconds=$wall
    local options=(run "$here/stir.cu" -m standard --arch "$arch" --no-timing --no-explain -j "$jobs" --args "$launches 5000")
    measure "$tool" "${options[@]}" --replay "stir:$launches" -o replayed --store cold && replayed=$wall
    CUDA_VISIBLE_DEVICES=-1 measure sh -c '"$@" || [ $? = 3 ]' sh "$tool" "${options[@]}" -o whole --store store
    programs=$(column same_as whole/results.csv | grep -c '^$')
    wall=$(calculate "$wall + $programs * $seconds")
    echo "replay: $(column verdict replayed/results.csv | grep -c '^ok$') variants ok on the last launch of a program of" \
        "$seconds s in $replayed s; at least $wall s for its $programs distinct programs: $(calculate "$wall / $replayed")x"
}

bench_timing() {
    has_gpu || { echo 'timing: skipped, since there is no GPU' && return; }
    { echo axis,value,flags,env && for n in $(seq 20); do echo "copy,$n,,COPY=$n"; done; } >matrix.csv
    for night in 1 2 3; do
        measure "$tool" run "$here/churn.cu" -m matrix.csv --timing-budget 20 --no-explain -o "alike$night" --store store
        echo "timing: 20 alike variants, $(column samples "alike$night/results.csv" | sort -n | sed -n 1p) or more samples each:" \
            "$(column speed "alike$night/results.csv" | grep -c . || true) claims"
    done
    printf 'axis,value,flags\nwork,100,-DROUNDS=60000\nwork,105,-DROUNDS=63000\n' >matrix.csv
    measure "$tool" run "$here/churn.cu" -m matrix.csv --no-explain -o apart --store store
    echo "timing: 5% more work in a kernel of $(column gpu_ms apart/results.csv | sed -n 1p) ms:" \
        "\"$(column speed apart/results.csv | sed -n 2p)\", at $(column speed_ratio apart/results.csv | sed -n 2p)x"
}

# cells FILE COLUMN...: those columns of the report's file, parted by tabs.
cells() {
    local name
    for name in "${@:2}"; do awk -f "$here/../tests/cli/cells.awk" -- "$name" <"out/$1" >"$name.column"; done
    for name in "${@:2}"; do echo "$name.column"; done | xargs paste
}

# Puts the seconds since $began before each line.
stamp() {
    local line
    while IFS= read -r line; do echo "$(calculate "$EPOCHREALTIME - $began") $line"; done
}

# Failing verdicts are what these commands are for.
stamped() { { "$@" 2>&1 || [ $? = 1 ] || ! has_gpu; } | stamp; }

# whole_command NAME COMMAND...: one that writes the report `out`. Prints its time, its first lines and its profile.
whole_command() {
    began=$EPOCHREALTIME
    measure stamped "${@:2}"
    echo "$1: $(cells results.csv case | wc -l) variants in $wall s from a cold store;" \
        "$(awk '$2 == "found:" && !seen++ { print "the first failure after " $1 " s," }' log)" \
        "$(awk '$2 == "found:" && / at [^ ]*:[0-9]+$/ && !seen++ { print "the first line after " $1 " s," }' log)" \
        "$(cells findings.csv line | grep -c '[1-9]' || true) findings with a line" | tr -s ' '
    cells runs.csv started | date -f - +%s.%3N | awk -v began="$began" '{ printf "%.3f\n", $1 - began }' >starts
    cells runs.csv wall_ms role case variant | paste starts - | sort -n | awk -v wall="$wall" -f "$here/profile.awk"
    if [ -n "$keep" ]; then
        mkdir -p "$keep/$1"
        cp log out/*.csv "$keep/$1"
    fi
}

# What a user does instead. A kernel case's cubin is only built, and a program gets no arguments.
build_and_run() {
    mkdir "loop/$1" && cd "loop/$1" && sh -c "$2" && { [ ! -x a.out ] || timeout -s KILL 10 ./a.out; } >output 2>&1
    echo "$?" >>output
}

shell_loop() {
    mkdir loop
    export -f build_and_run
    cells results.csv case command | awk -F '\t' -v step="$every" '(NR - 1) % step == 0 { print $1 "." NR; print $2 }' |
        xargs -d '\n' -n 2 -P "$jobs" bash -c 'build_and_run "$@"' bash
    local folder first=''
    for folder in loop/*; do
        [ "${first%.*}" = "${folder%.*}" ] || first=$folder
        cmp -s "$first/output" "$folder/output" || echo "$folder differs"
    done
}

# against_shell_loop NAME: after whole_command.
against_shell_loop() {
    local own=$wall all made
    measure shell_loop
    all=$(cells results.csv case | wc -l)
    made=$(find loop -mindepth 1 -maxdepth 1 | wc -l)
    wall=$(calculate "$wall * $all / $made")
    echo "$1: $wall s for a shell loop that builds, runs once and compares at -j $jobs ($made of $all variants," \
        "$(find loop -type f ! -name output | wc -l) built): flagmatrix takes $(calculate "$own / $wall" 2)x that"
}

bench_first() {
    has_gpu || { echo 'first: skipped, since there is no GPU' && return; }
    whole_command first "$tool" run "$here/../kernels/image_pipeline.cu" -j "$jobs" -o out --store store
    every=1 against_shell_loop first
}

bench_cases() {
    [ -n "$cases" ] || { echo 'cases: skipped, since CASES names no file' && return; }
    whole_command cases "$tool" run "$cases" -m "${cases_matrix:-quick}" --no-timing -j "$jobs" -o out --store store
    against_shell_loop cases
}

run_bundled() {
    "$tool" gen "$here/../kernels/cases.csv" -q -m "${MATRIX:-quick}" -j "$jobs" -o out --store store && ninja -C out matrix
}

bench_bundled() {
    whole_command bundled run_bundled
    against_shell_loop bundled
}

# 20 programs on one library, with 20 tests each.
write_suite() {
    mkdir suite
    cp "$here"/suite/* suite
    for n in $(seq 20); do sed "s/PROGRAM/$n/" "$here/suite/check.cpp" >"suite/check$n.cpp"; done
}

plain_ctest() {
    for level in 0 1 2 3; do
        cmake -S suite -B "O$level" -G Ninja "-DCMAKE_CXX_FLAGS=-O$level" && ninja -C "O$level" -j "$jobs" &&
            ctest --test-dir "O$level" || return
    done
}

bench_ctest() {
    write_suite
    { echo axis,value,flags && for level in 0 1 2 3; do echo "host,O$level,-O$level"; done; } >matrix.csv
    measure plain_ctest
    local plain=$wall
    measure "$tool" run --cmake suite --ctest -m matrix.csv -j "$jobs" -o out --store store
    echo "ctest: $(column verdict out/results.csv | grep -c '^ok$') passes of 400 tests under 4 variants in $wall s," \
        "$plain s for four builds and runs of plain ctest: $(calculate "$wall / $plain" 2)x"
}

[ $# -gt 0 ] || set -- small sccache thrust generate kernels recording replay timing first cases bundled ctest
echo "$(nproc) cores, $(nvcc --version | sed -n 's/.*release /CUDA /p')"
# Each in an empty folder, since some count the programs that they find there.
for name; do
    mkdir "$work/bench"
    cd "$work/bench"
    "bench_$name"
    cd "$work"
    rm -rf "$work/bench"
done
