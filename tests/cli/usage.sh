# shellcheck shell=bash
# The command line, bad input, and awkward paths.

# refused MESSAGE ARGUMENT...
refused() {
    run 2 "${@:2}"
    said "$1"
    [[ ! -e $REPORT ]] || fail 'it made a report folder'
}

test_help_and_unknown_commands() {
    exits 0 "$FLAGMATRIX" --help
    said 'flagmatrix run'
    exits 0 "$FLAGMATRIX" run --help
    said --timeout
    exits 2 "$FLAGMATRIX"
    exits 2 "$FLAGMATRIX" rnu
    said 'rnu.*run'
    exits 0 "$FLAGMATRIX" doctor
    said nvcc
}

public_commands() { "$FLAGMATRIX" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'; }

# An example passes if its options parse: with --help put in, the command then ends well.
test_every_command_has_examples_that_parse() {
    local command example
    equal "$(public_commands | xargs)" 'run gen list report ticket compare doctor'
    "$FLAGMATRIX" --help >all.txt
    for command in $(public_commands); do
        grep -q "^  flagmatrix $command\b" all.txt || fail "--help has no example of $command"
        "$FLAGMATRIX" "$command" --help >"$command.txt"
        equal "$("$FLAGMATRIX" help "$command")" "$(cat "$command.txt")"
        matches "$(sed -n '/^Examples:/,$p' "$command.txt")" "  flagmatrix $command"
    done
    sed -n 's/ && .*//; s/^  \([A-Z]*=[^ ]* \)\?flagmatrix \([a-z]*\)/\2 --help/p' ./*.txt >examples
    while read -r example; do xargs "$FLAGMATRIX" <<<"$example" >/dev/null; done <examples
    for command in cmake make pairwise budget slurm; do grep -q -- " --$command\b" all.txt; done
    exits 2 "$FLAGMATRIX" help tciket
    said 'did you mean "ticket"'
}

test_version_and_output_that_cannot_be_written() {
    matches "$("$FLAGMATRIX" --version)" '^flagmatrix [0-9]+\.[0-9]+\.[0-9]+$'
    exits 2 "$FLAGMATRIX" --verison
    said 'did you mean "--version"'
    local status=0
    "$FLAGMATRIX" --version >/dev/full || status=$?
    equal "$status" 4
}

test_doctor_says_what_each_tool_is_for() {
    local pair
    exits 4 env PATH="$PWD" "$FLAGMATRIX" doctor
    for pair in cmake:--cmake make:--make sbatch:--slurm; do said "^${pair%:*} +MISSING .*${pair#*:}"; done
    write_script sbatch 'exit 1'
    exits 4 env PATH="$PWD:$PATH" NVCC="$PWD/sbatch" "$FLAGMATRIX" doctor
    said '^sbatch +found .*--slurm'
    said '^nvcc +MISSING .*does not run'
}

test_no_escape_codes_under_no_color_or_on_a_pipe() {
    command -v script >/dev/null || skip 'there is no script(1) to make a terminal'
    modes status
    # shellcheck disable=SC2016 # for the terminal's shell
    local command='"$FLAGMATRIX" run -m matrix.csv -o report --no-explain "$PROGRAMS/misbehave.c"'
    export TERM=xterm SHELL=/bin/sh
    NO_COLOR=1 script -qc "$command" /dev/null >refused
    NO_COLOR='' script -qc "$command" /dev/null >coloured
    NO_COLOR='' script -qc "$command 2>&1 | cat" /dev/null >piped
    grep -q $'\033\\[[0-9]*m1 wrong' coloured || fail 'a terminal got no colour'
    grep -q $'\033\\[K' coloured || fail 'a terminal got no line of progress'
    grep -Eq $'\r +\r[a-z]+ [0-9]+%' refused || fail 'NO_COLOR cost the line of progress'
    equal "$(grep -l '1 wrong' refused piped | xargs)" 'refused piped'
    ! grep -l $'\033' refused piped || fail 'an escape code was printed'
}

test_bad_options_name_their_cure() {
    local source=$PROGRAMS/show.c
    matrix one two=-O2
    refused 'no input'
    refused 'no file .*missing.cu' missing.cu
    refused 'folder' "$PROGRAMS"
    refused '--timeout' "$source" --timeuot 1
    refused '--timeout.*soon' "$source" --timeout soon
    refused '--timeout' "$source" --timeout
    refused '--repeat.*whole' "$source" --repeat 1.5
    refused '--expect' "$source" --expect '('
    refused '--known.*hang' "$source" --known 'hnag when v=two'
    refused '--only.*two' "$source" --only v=tow
    refused 'reference.*v=two' "$source" --reference v=tow
    refused '--case.*show' "$source" --case shwo
    refused '--arch.*sm_80' "$source" --arch sm_12
    refused 'standard' "$source" -m standrad
    refused 'outside' "$source" --outputs ../out.txt
    refused 'no plain file' "$source" --stdin <(echo once)
    refused 'no plain file' "$source" --stdin "$PROGRAMS"
    refused 'no plain file' "$source" --data <(echo once)
    refused 'grid' "$source" --kernel twice
}

test_bad_files_name_the_line() {
    cp "$PROGRAMS/show.c" .
    printf '%s\n' axis,value,flgas v,one, >matrix.csv
    refused 'matrix.csv:1: .*"flgas".*"flags"' show.c
    printf '%s\n' axis,value,flags v,one, v,one,-O2 >matrix.csv
    refused 'matrix.csv:3: .*one' show.c
    printf '%s\n' axis,value,flags,when v,one,, v,two,-O2,later=yes >matrix.csv
    refused 'matrix.csv:3: .*later' show.c
    : >matrix.csv
    refused matrix.csv show.c
    matrix only
    printf '%s\n' name,sources a,show.c b,gone.c >cases.csv
    refused 'cases.csv:3: .*gone.c' cases.csv
    printf '%s\n' name,sources a,show.c a,show.c >cases.csv
    refused 'cases.csv:3: ' cases.csv
}

test_unclosed_quote_swallows_no_rows() {
    printf '%s\n' axis,value,flags 'v,one,"-DONE' v,two,-DTWO >matrix.csv
    refused 'matrix.csv:2: .*quote' "$PROGRAMS/show.c"
}

test_folder_of_the_users_is_not_overwritten() {
    matrix only
    mkdir "$REPORT"
    echo mine >"$REPORT/build.ninja"
    run 2 "$PROGRAMS/show.c"
    equal "$(cat "$REPORT"/*)" mine
}

test_data_that_holds_the_report_is_refused() {
    matrix only
    mkdir inputs
    REPORT=inputs/report run 2 "$PROGRAMS/show.c" --data inputs
    said 'holds the report'
    REPORT=inputs-report run 0 "$PROGRAMS/show.c" --data inputs
}

test_tool_that_cannot_work_exits_4() {
    matrix only
    NVCC=$PWD/no-nvcc run 4 "$PROGRAMS/show.c"
    said nvcc
    touch file
    run 4 "$PROGRAMS/show.c" --store file/store
    said --store
}

test_axis_only_and_case_choose_what_runs() {
    cp "$PROGRAMS/misbehave.c" .
    printf '%s\n' name,sources a,misbehave.c b,misbehave.c >cases.csv
    matrix one two=-O2
    run 1 cases.csv --case b --axis 'bug=|-DMODE=status' --only v=two
    equal "$(cells results.csv case | xargs)" 'b b'
    equal "$(cells results.csv verdict | xargs)" 'ok wrong'
    "$FLAGMATRIX" list -m matrix.csv --axis 'bug=|-DMODE=status' --only v=two >"$REPORT/listed.csv"
    equal "$(cells listed.csv variant)" "$(cells results.csv variant)"
}

test_awkward_paths_and_a_command_that_builds_anywhere() {
    local home="$PWD/my (odd) café & co #1; 100%" command
    mkdir -p "$home/in clude" elsewhere
    echo '#define GREETING "hello"' >"$home/in clude/greeting.h"
    cat >"$home/my program.cu" <<'C'
#include "greeting.h"
#include <stdio.h>
int main() { printf("%s %d\n", GREETING, NUMBER); }
C
    printf '%s\n' name,sources,flags "my case,'my program.cu',-I 'in clude'" >"$home/my cases.csv"
    matrix only=-DNUMBER=7
    REPORT="$home/my report"
    run 0 "$home/my cases.csv" --store "$home/my store"
    equal "$(printed baseline)" 'hello 7'
    equal "$(result only note)" ''
    equal "$("$(result only binary)")" 'hello 7'
    command=$(result only command)
    equal "$(cd elsewhere && sh -c "$command" && ./a.out)" 'hello 7'
    equal "$(find "$home" -mindepth 1 -maxdepth 1 | wc -l)" 5 'the number of files beside the source'
    echo '#define GREETING "again"' >"$home/in clude/greeting.h"
    exits 0 ninja -C "$REPORT" check
    equal "$(printed baseline)" 'again 7'
}

test_hidden_nvcc_flags_are_written_into_the_command() {
    matrix only
    NVCC_APPEND_FLAGS=-DMODE=status run 1 "$PROGRAMS/misbehave.c"
    verdict only wrong
    matches "$(result only command)" -DMODE=status
}

test_a_misplaced_input_is_told_its_option() {
    matrix only
    touch CMakeLists.txt
    run 2 .
    said 'write --cmake \.'
    run 2 matrix.csv
    said 'is a matrix.*-m'
    run 2 "$PROGRAMS/show.c" 1024
    said 'arguments go after --'
}
