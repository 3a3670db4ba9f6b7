# shellcheck shell=bash
# The stated limits, and compilers that hang.

# past MESSAGE ARGUMENT...
past() {
    run 2 "${@:2}"
    said "$1"
    [[ ! -e $REPORT ]] || fail 'it made a report folder'
}

# axes COUNT VALUES [WHEN]: the axes from the sixth on have that condition.
axes() {
    awk -v axes="$1" -v values="$2" -v when="${3-}" 'BEGIN {
        print "axis,value,flags,when"
        for (a = 0; a < axes; a++) for (v = 0; v < values; v++) print "a" a ",v" v ",," (a > 4 ? when : "")
    }' >matrix.csv
}

test_matrices_past_a_limit_are_refused() {
    local source=$PROGRAMS/show.c
    axes 30 10
    past 'more than 100000 variants' "$source"
    axes 30 10 "$(printf 'a0!=v0 and a0=v0 or %.0s' {1..100})a0=v9"
    past 'too many variants and conditions' "$source"
    axes 65 1
    past 'matrix.csv:66: .*at most 64 axes' "$source"
    axes 1 4097
    past 'matrix.csv:4098: .*at most 4096 values' "$source"
    axes 2 400
    past 'even pairwise' "$source" --pairwise
    matrix "only=-DX=$(printf '%070000d' 0)"
    past 'matrix.csv:2: a cell holds more than 65536 bytes' "$source"
    matrix "only=$(printf -- '-DA%d ' {1..2001})"
    past 'matrix.csv:2: .*more than 2000 options' "$source"
    matrix v{1..11}="$(printf -- '-Ia %.0s' {1..1999})"
    past 'more than 20000 options' "$source"
    head -c 600000 /dev/zero | tr '\0' , >matrix.csv
    past 'more than 500000 cells' "$source"
    past '/dev/zero is larger than 1 MiB' "$source" -m /dev/zero
}

test_cases_past_a_limit_are_refused() {
    cp "$PROGRAMS/show.c" .
    axes 5 10
    { echo name,sources && printf 'c%d,show.c\n' {1..11}; } >cases.csv
    past 'cases.csv:12: .*more than 1000000 variants together' cases.csv
    { echo name,sources && printf 'c%d,show.c\n' {1..10001}; } >cases.csv
    past 'more than 10000 cases' cases.csv
    past 'more than 500 MB of options' show.c "-DX=$(printf '%06000d' 0)"
    FLAGMATRIX_BUILD_SECONDS=soon past FLAGMATRIX_BUILD_SECONDS show.c
}

# hanging_compiler PATTERN: a host compiler that hangs, and says so in ./hangs, where its arguments match.
hanging_compiler() {
    mkdir bin
    cat >bin/gcc <<SH
#!/bin/sh
case "\$*" in $1) echo hung >>'$PWD/hangs' && exec sleep 600 ;; esac
exec "\${0##*/}" "\$@"
SH
    chmod +x bin/gcc
    ln -s gcc bin/g++
}

test_a_stage_that_hangs_is_waited_for_once() {
    # The link, which no Ninja edge does ahead of the variants that share it.
    hanging_compiler '*-lhang*'
    matrix fine 'one=-lhang -DONE' 'two=-lhang -DTWO' 'three=-lhang -DTHREE'
    FLAGMATRIX_BUILD_SECONDS=3 run 1 "$PROGRAMS/show.c" --flags '-ccbin bin/gcc' --no-explain --no-timing
    verdict fine ok
    for value in one two three; do verdict "$value" build_error 'ended after 3 s in its link stage'; done
    equal "$(wc -l <hangs)" 1 'the number of hangs'
}

test_a_source_that_hangs_is_not_left_to_plain_nvcc() {
    hanging_compiler '*-DHANG*show.c*|*"-D HANG"*show.c*'
    matrix one=-DHANG 'two=-DHANG -lm'
    FLAGMATRIX_BUILD_SECONDS=2 run 1 "$PROGRAMS/show.c" --flags '-ccbin bin/gcc' --no-explain --no-timing
    verdict two build_error 'ended after 2 s in its source stage'
    equal "$(wc -l <hangs)" 1 'the number of hangs'
}

test_a_dry_run_that_hangs_is_ended() {
    hanging_compiler '*-E*'
    matrix one two=-O2
    export FLAGMATRIX_BUILD_SECONDS=0.5
    run 1 "$PROGRAMS/show.c" --flags '-ccbin bin/gcc' --no-explain
    verdict two build_error 'in its dry run'
}

test_plain_nvcc_that_hangs_is_ended() {
    hanging_compiler '*show.c*'
    matrix only
    FLAGMATRIX_BUILD_SECONDS=0.5 run 1 "$PROGRAMS/show.c" --flags '-ccbin bin/gcc' --no-explain --plain-nvcc
    verdict only build_error 'ended after 0.5 s in nvcc'
}
