# shellcheck shell=bash
# Recording a launch, --replay and the ticket of one launch, on the stand-in driver.
# shellcheck source=tests/doubling.sh
. "$ROOT/tests/doubling.sh"

# unpack OPTION...
unpack() {
    rm -rf empty && mkdir empty
    exits 0 "$FLAGMATRIX" ticket "$REPORT" "$@"
    tar -xzf "$REPORT"/tickets/*.tar.gz -C empty --strip-components 1
}

is_small() {
    (($(find empty -type f | wc -l) <= 15 && $(wc -l <empty/repro.sh) <= 80)) || fail 'the ticket is too large'
    ! grep -rF "$PWD" empty || fail 'the ticket names a folder of this machine'
}

test_the_matrix_goes_through_one_launch_and_the_program_runs_once() {
    modes good late fault after_fault
    doubling 0 --replay twice --only 'v=good|late' --no-explain
    verdict late ok
    doubling 1 --replay twice:3 --no-explain
    verdict late differs 'parameter1.*1 of 8.*index 5 \(41 instead of 40\)'
    verdict fault cuda_error ILLEGAL_ADDRESS
    verdict after_fault ok
    matches "$(result good gpu_ms)" '^0.250*$'
    equal "$(cat "$REPORT"/journal/* | grep -c ',record,')" 2 'the runs of the program in two commands'
}

test_what_cannot_be_replayed_is_refused_by_name() {
    matrix only
    doubling 2 --replay twice:5
    said 'launches twice\(\) 4 times'
    doubling 2 --replay twise
    said 'did you mean "twice"'
    doubling 2 --replay twice:0
    said 'KERNEL:N'
    doubling 3 --replay twice -- managed
    verdict only not_run 'managed memory'
    truncate -s 100 refusals
    STAND_IN_TAKEN=$PWD/refusals doubling 3 --replay twice
    verdict only not_run 'a recorded address is taken'
    FLAGS=-DMODE=by_process doubling 3 --replay twice
    verdict only not_run "does not give what the program's own launch gave.*element 5 of the buffer of parameter 1"
    sed -i 's/mode\[-count\]/tex1Dfetch<int>(count, 0)/' doubling.cu
    doubling 3 --replay twice
    verdict only not_run 'textures'
}

test_a_build_whose_kernel_takes_other_parameters_is_not_launched() {
    sed 's/int count)/COUNT count)/' "$PROGRAMS/doubling.cu" >doubling.cu
    matrix narrow=-DCOUNT=int wide=-DCOUNT=long
    doubling 3 --replay twice --no-explain
    verdict narrow ok
    verdict wide not_run 'other parameters'
}

test_a_variant_that_the_launch_does_not_fit_is_not_ok() {
    matrix plain=-DFACTOR=gain 'alike=-DFACTOR=gain -O3 -DUNUSED' 'smaller=-DFACTOR=gain -DSIZE=4' \
        'started=-DFACTOR=gain -DGAIN=3' lacking=-DFACTOR=other 'renamed=-DFACTOR=gain -Dtwice=never_twice' \
        'passed=-DFACTOR=gain -Xcompiler -DSIZE=2'
    doubling 3 --replay twice --no-explain --no-timing
    said 'replays launch 1 of twice\(\), as baseline made it'
    verdict alike ok
    verdict smaller not_run 'makes the launch with block 4x1x1 instead of 8x1x1'
    verdict started not_run 'variable gain has another initial value'
    verdict lacking not_run 'uses the variable other, which the recorded launch lacks'
    verdict renamed not_run 'no machine code for twice'
    verdict passed not_run 'block 2x1x1'
    printf '%s\n' axis,value,flags,env 'v,plain,-DFACTOR=2,' 'v,small,-DFACTOR=2,SMALL=1' >matrix.csv
    sed -i 's/size = SIZE/size = getenv("SMALL") ? 4 : 8/' doubling.cu
    doubling 3 --replay twice --no-explain --no-timing
    verdict small not_run 'block 4x1x1'
}

test_a_variant_whose_own_launch_is_unknown_is_not_ok() {
    matrix plain large=-DSIZE=2048
    doubling 3 --replay twice --no-explain --no-timing
    verdict large not_run 'its own launch cannot be compared with the recorded one, since that launch.* fails'
}

test_the_debug_variant_shows_what_launch_a_failing_one_makes() {
    sed 's/^#define MODE good/#define MODE fault/; s/^#ifndef MODE/#ifdef __CUDACC_DEBUG__\n#define MODE good\n#else/' \
        "$PROGRAMS/doubling.cu" >doubling.cu
    matrix debug=-G 'release=-O3 -DUNUSED' 'checked=-G -DUNUSED'
    doubling 1 --replay twice --no-explain --no-timing
    verdict release cuda_error
}

test_a_scalar_of_eight_bytes_must_be_the_recorded_one() {
    sed 's/int count)/long count)/; s/&size};/\&wide};/; s/^    call("cuInit", 0);/& long wide = WIDE;/' \
        "$PROGRAMS/doubling.cu" >doubling.cu
    matrix all=-DWIDE=8 'alike=-DWIDE=8L -O3' half=-DWIDE=4
    STAND_IN_WIDE=1 doubling 3 --replay twice --no-explain --no-timing
    verdict alike ok
    verdict half not_run 'another value of parameter 3'
}

test_a_variable_that_the_recorded_kernel_does_not_name_must_start_alike() {
    matrix constant alike=-DFACTOR=gain 'started=-DFACTOR=gain -DGAIN=3'
    doubling 3 --replay twice --no-explain --no-timing
    verdict alike ok
    verdict started not_run 'variable gain has another initial value'
}

test_a_launch_that_hangs_is_not_said_to_be_unreached() {
    matrix only=-DMODE=hang
    doubling 3 --replay twice --timeout 0.2
    verdict only not_run 'had not completed that launch after 0.2 s'
}

test_launches_are_not_counted_where_cupti_shows_none() {
    matrix only
    STAND_IN_NO_CUPTI=1 doubling 3 --replay twice
    verdict only not_run 'CUPTI cannot watch it'
}

test_a_forked_child_does_not_tell_the_number_of_launches() {
    insert 'void *arguments[]' 'if (step == 1 && !fork()) exit(0); wait(nullptr); if (step == 3) _exit(0);'
    matrix only
    doubling 3 --replay twice:5
    verdict only not_run 'ends by _exit'
}

# The calls are those that CUPTI shows when one thread frees an address, and another gets it before that call returns.
test_an_address_that_is_given_out_again_during_its_free_is_recorded() {
    insert 'int step = 0' "int zero = 0; void *freed[] = {buffers[0]}, *made[] = {buffers, (void *)sizeof numbers}; \
        call(\"stand_in_tell\", \"cuMemFree_v2\", freed, none); call(\"stand_in_tell\", \"cuMemAlloc_v2\", made, &zero); \
        call(\"stand_in_tell\", \"cuMemFree_v2\", freed, &zero);"
    matrix only
    doubling 0 --replay twice --no-timing
}

test_a_call_that_is_only_named_like_the_end_of_a_context_frees_nothing() {
    insert 'int step = 0' 'int zero = 0; for (auto name : {"cuCtxResetPersistingL2Cache", "cuGreenCtxDestroy"}) call("stand_in_tell", name, &none, &zero);'
    sed -i '1i #include <initializer_list>' doubling.cu
    matrix only
    doubling 0 --replay twice --no-timing
}

test_the_end_of_a_context_frees_only_what_the_driver_no_longer_knows() {
    insert 'int step = 0' 'int zero = 0; call("stand_in_tell", "cuCtxDestroy_v2", &none, &zero);'
    matrix only
    STAND_IN_KNOWS_POINTERS=1 doubling 0 --replay twice --no-timing
    rm -rf "$REPORT"
    doubling 3 --replay twice --no-timing
    verdict only not_run
}

# The stand-in's kernel is the name of its mode, so the outputs differ although no launch does.
test_launches_are_said_to_agree_only_if_all_memory_was_searched() {
    insert 'int step = 0' 'puts((char *)kernel); void *spare; call("cuMemAlloc_v2", &spare, (size_t)SPARE << 20);'
    matrix 'unoptimised=-Xptxas -O0' optimised
    FLAGS='-DMODE=by_level -DSIZE=4 -DSPARE=1' doubling 1 --no-timing
    matches "$(cells findings.csv summary kind=differs)" 'agree within rounding in its 4 launches'
    FLAGS='-DMODE=by_level -DSIZE=4 -DSPARE=300' doubling 1 --no-timing
    matches "$(cells findings.csv summary kind=differs)" 'the search in all memory failed: it has too much data'
}

test_a_kernel_that_has_the_handle_of_an_unloaded_one_is_recorded() {
    printf 'stand-in mode: stranger' >stranger.cubin
    insert '"/proc/self/exe"' "call(\"cuModuleLoad\", &module, \"$PWD/stranger.cubin\"); \
        int zero = 0; void *unused[] = {&none, &none, &zero}; \
        call(\"cuLaunchKernel\", module, 1, 1, 1, 1, 1, 1, 0, none, unused, none); call(\"cuModuleUnload\", module);"
    matrix only
    doubling 0 --replay twice:4 --no-timing
}

# When one rank exits, mpirun kills the others.
test_no_process_exits_while_another_writes_the_recording() {
    nvcc -arch=sm_80 -no-compress "$PROGRAMS/doubling.cu" -o program -ldl
    mkdir folder && mkfifo folder/memory.bin
    printf '%s\n' 'kernel twice' 'first 1' 'bytes 1000' >folder/request
    local recorded=(env "CUDA_INJECTION64_PATH=$ROOT/build/probe.so" FLAGMATRIX_PROBE_RECORDS=/dev/null
        FLAGMATRIX_RECORD=folder ./program)
    trap 'kill -KILL $(jobs -p) 2>/dev/null || true' EXIT
    "${recorded[@]}" &
    eventually test -e folder/launch.txt
    exits 124 timeout 1 "${recorded[@]}"
    cat folder/memory.bin >memory.bin
    ends_with 0 $!
    exits 0 "${recorded[@]}"
    equal "$(tail -n 1 folder/launch.txt)" end
}

test_a_command_that_runs_another_copy_is_not_recorded() {
    mkdir p installed home home/extras home/extras/CUPTI home/extras/CUPTI/lib64 && touch home/extras/CUPTI/lib64/libcupti.so
    cp "$PROGRAMS/doubling.cu" p
    nvcc -arch=sm_80 -no-compress p/doubling.cu -o installed/other -ldl
    matrix only
    local options=(--folder p --build 'nvcc -no-compress doubling.cu -o app -ldl' --replay twice --no-timing)
    CUDA_HOME=$PWD/home run 0 "${options[@]}" --run "sh -c './app; true'"
    CUDA_HOME=$PWD/home run 3 "${options[@]}" --run "$PWD/installed/other"
    verdict only not_run 'does not run the programs and libraries that the build makes'
}

test_a_variable_that_only_one_variant_reads_is_recorded() {
    matrix constant variable=-DFACTOR=gain
    doubling 0 --replay twice --no-explain --no-timing
    equal "$(cells runs.csv role role=record | wc -l)" 1 'the runs of the program'
    matches "$(cells runs.csv files variant=v=variable)" 'gain\.i32='
}

test_what_lies_behind_an_array_stays_out_of_the_ticket() {
    matrix 'plain=-Xptxas -O0' optimised
    sed 's/^#define TAIL ""/#define TAIL "a neighbour in the pool, which no kernel reads"/' "$PROGRAMS/doubling.cu" >doubling.cu
    FLAGS=-DMODE=by_level doubling 1 --no-timing
    unpack
    equal "$(wc -c <empty/memory.bin)" 32 'the size of the data that matters'
    equal "$(cut -d ' ' -f 2 empty/values.txt | xargs)" 'expected 40 48 56 0 0 0 0 0 0 0 0 0 0 0'
    exits 0 sh empty/repro.sh
}

test_a_launch_whose_data_names_a_private_folder_is_left_out() {
    modes good differs
    sed "s|numbers\[8\] = {[^}]*}|numbers[64] = {}|; s|call(\"cuInit\", 0);|& snprintf((char *)numbers, 256, \"%s\", \"$PWD/input\");|" \
        "$PROGRAMS/doubling.cu" >doubling.cu
    FLAGS=-DSIZE=64 doubling 1 --replay twice --no-timing
    unpack
    said 'left out: .* a path of yours'
    [[ ! -e empty/memory.bin && ! -e empty/values.txt && -z $(find empty -name 'parameter*') ]] || fail 'recorded data went in'
}

test_a_ptxas_ticket_holds_one_launch_and_no_source() {
    matrix 'plain=-Xptxas -O0' optimised
    FLAGS=-DMODE=by_level doubling 1 --no-timing
    matches "$(cells findings.csv summary kind=differs)" \
        'launch 3 of twice\(\) is the first.* 41 instead of 40 in element 5 of the buffer of parameter 1'
    rm doubling.cu
    unpack
    said 'memory.bin holds data that was recorded'
    is_small
    ! grep -r secret empty || fail 'the ticket holds source'
    grep -q 'recorded data' empty/ticket.md
    equal "$(wc -c <empty/memory.bin)" 32 'the size of the data that matters'
    equal "$(sed -n 2p empty/values.txt)" '5 40 41'
    exits 0 sh empty/repro.sh
    said 'element 5: found 41 instead of 40'
    LD_LIBRARY_PATH='' exits 2 sh empty/repro.sh
    sed -i '/^build_bad/s/ptxas/ptxas -O0/' empty/repro.sh
    exits 1 sh empty/repro.sh
    REPORT=again run 1 empty/kernel.ptx --replay empty/launch.txt --no-explain
    REPORT=again verdict optimised differs '41 instead of 40'
    unpack --whole-program
    exits 0 sh empty/launch1/repro.sh
    grep -q secret empty/source/doubling.cu
}

test_a_taken_address_costs_only_another_process() {
    export STAND_IN_TAKEN=$PWD/refusals
    matrix 'plain=-Xptxas -O0' optimised
    truncate -s 4 refusals
    FLAGS=-DMODE=by_level doubling 1 --no-timing
    unpack
    truncate -s 4 refusals
    exits 0 sh empty/repro.sh
    truncate -s 5 refusals
    exits 2 sh empty/repro.sh
    said 'a recorded address is taken'
    # As it is started under compute-sanitizer or ncu.
    ptxas -arch="$(sed -n 's/^\.target //p' empty/kernel.ptx)" empty/kernel.ptx -o kernel.cubin
    truncate -s 4 refusals
    exits 0 "$FLAGMATRIX" worker -- "recorded $PWD/$REPORT '$(cat empty/launch.txt)' empty/memory.bin" \
        "$(sed -n 's/^kernel //p' empty/launch.txt)" kernel.cubin
    [[ ! -s refusals ]] || fail 'no address was refused'
}

test_slow_restarts_of_the_launcher_are_no_hang() {
    modes good hang
    doubling 1 --replay twice --no-timing --timeout 0.5
    unpack
    sed -i '/^build_bad/s/=hang/=good/' empty/repro.sh
    cat >slow.c <<'SOURCE'
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
__attribute__((constructor)) static void start(int count, char **words)
{
    if (count < 2 || strcmp(words[0], "./launcher"))
        return;
    if (!strcmp(words[1], "bad.cubin") && access("refused", F_OK))
        system("touch refused && truncate -s 4 \"$STAND_IN_TAKEN\"");
    sleep(3);
}
SOURCE
    cc -shared -fPIC slow.c -o slow.so
    STAND_IN_TAKEN=$PWD/refusals LD_PRELOAD=$PWD/slow.so exits 1 sh empty/repro.sh
    said '^NOT REPRODUCED: the bad side'
    [[ -f refusals && ! -s refusals ]] || fail 'no address was refused'
}

test_a_launch_that_is_in_the_ticket_is_not_said_to_be_left_out() {
    modes good differs
    doubling 1 --replay twice --no-timing
    unpack --whole-program
    ! grep 'left out' said.txt empty/ticket.md empty/repro.sh || fail 'it is said to be left out'
    exits 0 sh empty/launch1/repro.sh
}

test_cures_rule_nothing_out_where_no_edit_can_be_built() {
    matrix 'plain=-Xptxas -O0' optimised
    FLAGS=-DMODE=by_level doubling 1 --no-timing
    matches "$(cells findings.csv cause kind=differs)" 'what volatile accesses'
    mkdir other && echo 'int unused;' >other/doubling.cu
    FLAGS=-DMODE=by_level REPORT=fallen doubling 1 other/doubling.cu --no-timing
    said 'fell back to plain nvcc'
    ! REPORT=fallen cells findings.csv cause | grep 'volatile' || fail 'a cure that was not built has ruled something out'
}

test_a_cicc_ticket_builds_from_the_kernels_source() {
    modes good late
    doubling 1 --no-timing
    unpack
    is_small
    exits 0 sh empty/repro.sh
    sed -i 's/SPELLING(MODE)/"good"/' empty/source/doubling.cu
    exits 1 sh empty/repro.sh
}

test_ptx_is_replayed_on_the_launch_of_a_command() {
    nvcc -arch=sm_80 -DMODE=by_level -ptx "$PROGRAMS/doubling.cu" -o kernel.ptx
    nvcc -arch=sm_80 -no-compress "$PROGRAMS/doubling.cu" -o program -ldl
    mkdir -p home/extras/CUPTI/lib64 && touch home/extras/CUPTI/lib64/libcupti.so
    matrix 'plain=-Xptxas -O0' optimised
    run 2 kernel.ptx --replay twice
    said 'name the command'
    CUDA_HOME=$PWD/home run 1 kernel.ptx --replay twice:3 --run "$PWD/program" --no-timing
    verdict optimised differs '41 instead of 40'
    unpack
    exits 0 sh empty/repro.sh
    [[ -f empty/kernel.ptx ]]
}

test_the_ticket_of_a_kernel_case_shows_a_fault() {
    modes good fault
    doubling 1 --kernel twice --grid 1 --block 8 --params 'out:i32[8] in:i32[8]=index i32=8' --no-timing
    unpack
    is_small
    exits 0 sh empty/repro.sh
    said 'returned 700'
}
