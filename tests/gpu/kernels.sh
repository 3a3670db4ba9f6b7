# shellcheck shell=bash
# Kernel cases on a real GPU.

test_each_failure_is_followed_by_a_good_variant() {
    local mode
    modes good differs overrun after_overrun hang after_hang fault after_fault
    run 1 --no-explain "$PROGRAMS/kernels.cu" --kernel twice --grid 2 --block 32 --timeout 0.5 --no-timing \
        --params 'out:i32[64] in:i32[64]=index i32=64'
    verdict differs differs '5'
    verdict overrun wrong 'outside parameter 1.*index 64'
    verdict hang hang
    verdict fault cuda_error '700'
    for mode in good after_overrun after_hang after_fault; do verdict $mode ok; done
}

test_files_templates_and_dynamic_shared_memory() {
    matrix only
    printf '%s\n' 7 1 8 2 >in.txt
    printf '%s\n' 21 3 24 6 >thrice.txt
    printf '%s\n' 2 8 1 7 >reversed.txt
    cp "$PROGRAMS/kernels.cu" .
    # 60 KiB of shared memory is more than a kernel gets without asking.
    cat >cases.csv <<'CSV'
name,sources,kernel,grid,block,shared,params,expected
thrice,kernels.cu,times<3>,1,4,,out:i32[4] in:i32[4]=@in.txt i32=4,thrice.txt
twice,kernels.cu,times<2>,1,4,,out:i32[4] in:i32[4]=@in.txt i32=4,thrice.txt
shared,kernels.cu,reverse,1,4,61440,out:i32[4] in:i32[4]=@in.txt i32=15360,reversed.txt
CSV
    run 1 --no-explain cases.csv --timing-budget 0.3
    equal "$(cells results.csv verdict | xargs)" 'ok wrong ok'
    matches "$(cells results.csv checked case=thrice)" expected
    matches "$(cells kernels.csv gpu_ms case=shared)" '^[0-9.]*[1-9]'
}
