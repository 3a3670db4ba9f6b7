# shellcheck shell=bash
# The supervisor of kernel cases, on the stand-in driver.
export LD_LIBRARY_PATH=$ROOT/build/stand-in${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# launch STATUS OPTION...
launch() {
    run "$1" "$PROGRAMS/kernels.cu" --kernel twice --grid 2 --block 4 --params 'out:i32[8] in:i32[8]=index i32=8' "${@:2}"
}

test_each_failure_is_followed_by_a_good_variant() {
    local mode
    modes good differs overrun after_overrun hang after_hang fault after_fault
    launch 1 --timeout 0.5
    verdict differs differs '1 of 8.*5'
    verdict overrun wrong 'outside parameter 1.*index 8'
    verdict hang hang
    verdict fault cuda_error ILLEGAL_ADDRESS
    for mode in good after_overrun after_hang after_fault; do
        verdict $mode ok
        equal "$(result $mode same_as)" ''
        matches "$(result $mode gpu_ms)" '^0.250*$'
    done
    equal "$(result differs gpu_ms)" '' 'the time of a variant that failed'
    matches "$(cells environment.csv value)" 'Stand-in'
}

test_a_pause_does_not_use_up_the_limit() {
    modes good paused
    launch 0 --timeout 1 --no-timing --no-explain
    verdict paused ok
    equal "$(cells runs.csv ending variant=v=paused | sort -u)" exit
}

test_input_and_expected_files() {
    modes good differs
    printf '%s\n' 3 1 4 1 5 9 2 6 >in.txt
    printf '%s\n' 6 2 8 2 10 18 4 12 >right.txt
    printf '%s\n' 6 2 8 2 10 19 4 12 >other.txt
    launch 1 --params 'out:i32[8] in:i32[8]=@in.txt i32=8' --expected right.txt
    verdict good ok
    verdict differs wrong 5
    launch 1 --params 'out:i32[8] in:i32[8]=@in.txt i32=8' --expected other.txt
    verdict good wrong 5
    verdict differs ok
}

test_params_and_name_are_held_against_the_cubin() {
    matrix only
    launch 2 --params 'out:i32[8] in:i32[8]=index i64=8'
    said 'parameter 3'
    launch 2 --params 'out:i32[8] in:i32[8]=index'
    said 'param'
    launch 2 --kernel twise
    said '"?twice'
    launch 2 --kernel times
    said 'times<2>'
    launch 0 --kernel 'times<2>'
    equal "$(cells kernels.csv symbol)" _Z5timesILi2EEvPiPKii
    launch 0 --kernel _Z5twicePiPKii
    equal "$(cells kernels.csv kernel)" twice
}

test_kernel_without_an_output_is_not_said_to_be_compared() {
    matrix only
    launch 0 --params 'in:i32[8]=0 in:i32[8]=index i32=8'
    matches "$(result only checked)" '^guard bands, CUDA errors; not checked: results'
}

test_flags_that_make_no_single_cubin_are_no_failure_of_the_kernel() {
    local plain
    matrix one=-arch=sm_80 virtual=-arch=compute_80 several=-arch=all-major
    for plain in --no-timing --plain-nvcc; do
        launch 3 $plain
        verdict one ok
        verdict virtual not_run 'needs one real arch'
        verdict several not_run 'needs one real arch'
    done
}

test_launch_that_fails_in_every_variant_is_no_feature_probe() {
    matrix only
    launch 1 --block 2048
    verdict only cuda_error cuLaunchKernel
}

test_gpu_that_stops_answering_leaves_a_report_to_resume() {
    modes good hang after_hang
    STAND_IN_DEAD=$PWD/dead launch 1 --timeout 0.5 --no-timing
    verdict good ok
    verdict hang hang
    verdict after_hang not_run 'stopped answering'
    launch 1 --timeout 0.5 --no-timing
    verdict after_hang ok
    equal "$(rows runs.csv variant=v=hang role=check)" 1 'the runs of the variant that hangs'
}

test_the_benchmark_launches_a_kernel_in_a_process_of_its_own() {
    local mode params='out:i32[8] in:i32[8]=index i32=8'
    for mode in good fault; do nvcc -arch=sm_80 -cubin "-DMODE=$mode" "$PROGRAMS/kernels.cu" -o $mode.cubin; done
    exits 0 "$ROOT/benchmarks/launch-once.sh" "$FLAGMATRIX" good.cubin twice 2 4 "$params"
    exits 4 "$ROOT/benchmarks/launch-once.sh" "$FLAGMATRIX" fault.cubin twice 2 4 "$params"
    said ILLEGAL_ADDRESS
}
