# shellcheck shell=bash
# Whole programs on a real GPU.

test_errors_that_the_program_never_checks() {
    modes good oversized fault
    run 1 --no-explain "$PROGRAMS/launch.cu" --no-timing
    verdict good ok
    verdict oversized cuda_error
    verdict fault cuda_error '700|ILLEGAL|illegal'
    matches "$(result good checked)" 'exit status, CUDA errors'
}

test_feature_probe_and_printf_order_are_no_failures() {
    modes forwards backwards
    run 0 --no-explain "$PROGRAMS/launch.cu" --no-timing -D PROBE
    verdict forwards ok
    verdict backwards ok
    [[ $(printed baseline) != "$(printed v=backwards)" ]] || fail 'both printed in one order'
    matches "$(cells runs.csv cuda_errors)$(cells runs.csv probe_errors)" '=' 'the failed call'
}

test_spinning_kernel_is_ended_and_the_next_variant_runs() {
    modes spin good
    run 1 --no-explain "$PROGRAMS/launch.cu" --no-timing --timeout 1
    verdict spin hang
    verdict good ok
}

test_probe_times_each_kernel() {
    local kernel
    matrix only
    run 0 --no-explain "$PROGRAMS/two_kernels.cu" --timing-budget 1
    verdict only ok
    ! grep -q 'CUPTI was not found' "$REPORT/environment.csv" || skip 'no CUPTI'
    matches "$(result only gpu_ms)" '^[0-9.]*[1-9]'
    for kernel in fill reverse; do
        matches "$(cells kernels.csv gpu_ms "kernel=$kernel")" '^[0-9.]*[1-9]' "the time of $kernel"
    done
}

test_jit_runs_and_a_foreign_arch_is_excused() {
    local foreign=80
    [[ $(nvidia-smi --query-gpu=compute_cap --format=csv,noheader) != 8.* ]] || foreign=90
    matrix native jit=-arch=compute_75 "foreign=-gencode arch=compute_$foreign,code=sm_$foreign"
    run 0 --no-explain "$PROGRAMS/two_kernels.cu" --no-timing
    verdict native ok
    verdict jit ok
    matches "$(result jit note)" JIT
    equal "$(result jit same_as)" ''
    verdict foreign not_run "sm_$foreign"
}
