# shellcheck shell=bash
# flagmatrix gen, then Ninja.

gen() { exits 0 "$FLAGMATRIX" gen -m matrix.csv -o "$REPORT" "$@"; }

# make STATUS TARGET
make() { exits "$1" ninja -C "$REPORT" "$2"; }

# Ninja goes by times, and the file system's clock is coarse.
edit() {
    sleep 0.05
    cat >"$1"
}

# A program that prints ANSWER from a header, and what a library returns.
write_program() {
    mkdir -p 'my include' 'my lib'
    echo '#define ANSWER 1' >'my include/answer.h'
    write_library 10
    cat >"$1" <<'C'
#include "answer.h"
#include <stdio.h>
extern int library;
int main(void) { printf("%d %d\n", ANSWER, library); }
C
}

write_library() {
    edit library.c <<<"int library = $1;"
    gcc -c library.c
    ar rcs 'my lib/libmine.a' library.o
}

# follows_edits SOURCE OPTION...
follows_edits() {
    write_program "$1"
    matrix only
    gen "$@" -I 'my include' -L 'my lib' -l mine
    make 0 check
    equal "$(printed baseline)" '1 10'
    edit 'my include/answer.h' <<<'#define ANSWER 2'
    make 0 check
    equal "$(printed baseline)" '2 10'
    write_library 20
    make 0 check
    equal "$(printed baseline)" '2 20'
    edit 'my include/answer.h' <<<'#define ANSWER oops'
    make 1 check
    verdict only build_error oops
    edit 'my include/answer.h' <<<'#define ANSWER 3'
    make 0 check
    equal "$(printed baseline)" '3 20'
    exits 0 ninja -C "$REPORT" variants
    said 'no work to do'
}

test_cuda_source_follows_its_header_and_library() {
    follows_edits main.cu
}

test_c_source_follows_its_header_and_library() {
    follows_edits main.c
}

test_plain_nvcc_follows_header_and_library() {
    follows_edits main.c --plain-nvcc
}

test_matrix_reuses_check_fails_and_rerun_measures() {
    export RECORD=$PWD/record
    modes good status
    gen "$PROGRAMS/misbehave.c"
    [[ ! -e $RECORD ]] || fail 'gen ran a program'
    make 0 matrix
    verdict status wrong
    local runs
    runs=$(wc -l <"$RECORD")
    make 0 matrix
    said "$runs reused"
    make 1 check
    equal "$(wc -l <"$RECORD")" "$runs" 'the runs'
    make 0 rerun
    equal "$(wc -l <"$RECORD")" $((2 * runs)) 'the runs'
}

test_edits_to_matrix_case_and_data_redo_only_what_changed() {
    cp "$PROGRAMS/show.c" .
    echo first >data.txt
    printf '%s\n' name,sources,args,data reads,show.c,@data.txt,data.txt still,show.c,, >cases.csv
    matrix plain
    gen cases.csv
    make 0 check
    matrix plain optimised=-O2
    make 0 check
    equal "$(rows results.csv axis_v=optimised verdict=ok)" 2
    equal "$(rows runs.csv variant=baseline)" 6
    edit data.txt <<<second
    make 0 check
    matches "$(printed baseline)" second
    sed -i 's/@data.txt/& more/' cases.csv
    make 0 check
    matches "$(printed baseline)" more
    equal "$(rows runs.csv case=still)" 4
    edit matrix.csv <<<axis,value,flgas
    make 1 matrix
    said 'flgas'
}

test_only_what_the_program_reads_is_part_of_its_run() {
    matrix only
    gen "$PROGRAMS/show.c"
    COLOUR=red make 0 check
    touch unrelated.txt "$REPORT/unrelated.txt"
    COLOUR=red UNREAD=1 make 0 check
    equal "$(rows runs.csv)" 3
    COLOUR=blue make 0 check
    equal "$(printed baseline)" blue
}

test_rerun_reads_every_source_again() {
    mkdir first
    write_program main.c
    matrix only
    gen main.c -I first -I 'my include' -L 'my lib' -l mine
    make 0 check
    echo '#define ANSWER 4' >first/answer.h
    make 0 rerun
    equal "$(printed baseline)" '4 10'
    exits 0 ninja -C "$REPORT" variants
    said 'no work to do'
}

test_response_file_of_the_host_compiler_is_watched() {
    printf '#include <stdio.h>\nint main(void) { printf("%%d\\n", X); }\n' >main.c
    echo -DX=1 >host.rsp
    matrix "only=-Xcompiler @$PWD/host.rsp"
    gen main.c
    make 0 check
    edit host.rsp <<<-DX=2
    make 0 check
    equal "$(printed baseline)" 2
}

test_header_that_appears_later_is_found() {
    printf '#include "later.h"\nint main(void) { return STATUS; }\n' >main.c
    matrix only
    gen main.c
    make 1 check
    verdict only build_error later.h
    echo '#define STATUS 0' >later.h
    make 0 check
}
