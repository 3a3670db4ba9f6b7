# shellcheck shell=bash
# Two toolkits in one matrix. $SECOND_NVCC is the nvcc of a 12.x that is older than 12.8; the default one is a 13.x.

needs_two_toolkits() {
    [[ -x ${SECOND_NVCC-} ]] || skip 'SECOND_NVCC is not set'
    "${NVCC:-nvcc}" --version | grep -q 'release 13' || skip 'the default toolkit is no 13.x'
    OLD=$("$SECOND_NVCC" --version | sed -n 's/.*, V//p')
    NEW=$("${NVCC:-nvcc}" --version | sed -n 's/.*, V//p')
}

# toolkits ROW...: a matrix of the two toolkits, and these rows of axis,value,flags.
toolkits() {
    printf '%s\n' axis,value,flags,nvcc cuda,new,, "cuda,old,,$SECOND_NVCC" "${@/%/,}" >matrix.csv
}

of() { cells results.csv "$2" "variant=$1"; }

test_each_toolkit_brings_its_own_tools_and_runtime() {
    needs_two_toolkits
    local root
    root=$(toolkit)
    mkdir p
    printf '%s\n' '__global__ void put(int *out) { *out = 7; }' 'void go() { put<<<1, 1>>>(0); }' >p/put.cu
    printf '%s\n' '#include <cuda_runtime_api.h>' '#include <stdio.h>' 'int main() {' 'int runtime = 0;' \
        'cudaRuntimeGetVersion(&runtime);' 'printf("%d\n", CUDART_VERSION / 1000); }' >p/main.cpp
    # shellcheck disable=SC2016
    printf '%b\n' "CUDA = $root" 'app: main.cpp put.o' '\tg++ -I$(CUDA)/include $^ -L$(CUDA)/lib64 -lcudart -o $@' \
        'put.o: put.cu' '\t$(CUDA)/bin/nvcc -c $<' >p/Makefile
    toolkits
    run 3 --make p --no-explain
    equal "$(cells environment.csv value key=toolkit)" "$NEW, $OLD"
    readelf -d "$(of baseline binary)" | grep -q 'libcudart.so.13' || fail 'the new runtime is not linked'
    readelf -d "$(of cuda=old binary)" | grep -q 'libcudart.so.12' || fail 'the old runtime is not linked'
    [[ $(of cuda=old command) != *"$root/"* ]] || fail "the old variant uses the new toolkit: $(of cuda=old command)"
    equal "$(LD_LIBRARY_PATH=$(of cuda=old command | grep -oP ' -L\K\S+') "$(of cuda=old binary)")" 12 'its headers'
    equal "$(cells kernels.csv kernel | xargs)" 'put put'
}

test_what_one_toolkit_lacks_is_not_the_users_failure() {
    needs_two_toolkits
    echo 'int main(void) { return 0; }' >empty.c
    toolkits v,plain, v,volta,-arch=sm_70 v,blackwell,-arch=sm_120 v,quick,-Ofc=max
    run 0 empty.c --no-explain
    equal "$(cells results.csv variant verdict=not_run | sort | xargs)" 'cuda=old+v=blackwell cuda=old+v=quick v=volta'
    equal "$(rows results.csv verdict=ok)" 5
    matches "$(of v=volta detail)" "^CUDA $NEW cannot build for (sm|compute)_70\$"
    equal "$(of cuda=old+v=blackwell detail)" "CUDA $OLD cannot build for sm_120"
    equal "$(of cuda=old+v=quick detail)" "CUDA $OLD lacks the option -Ofc=max"
}

test_what_every_toolkit_refuses_is_a_mistake() {
    needs_two_toolkits
    echo 'int main(void) { return 0; }' >empty.c
    toolkits v,typo,--use-fast-meth v,arch,-arch=sm_99 v,library,-lnothing
    run 1 empty.c --no-explain
    equal "$(rows results.csv verdict=build_error)" 6
    run 2 empty.c --arch sm_99
    said 'none of the toolkits can'
}

test_a_library_that_only_one_toolkit_has() {
    needs_two_toolkits
    echo 'int main(void) { return 0; }' >empty.c
    "${NVCC:-nvcc}" empty.c -lcublas || skip 'no cuBLAS'
    ! "$SECOND_NVCC" empty.c -lcublas || skip 'both toolkits have cuBLAS'
    toolkits
    run 0 empty.c -lcublas --no-explain
    equal "$(of cuda=old detail)" "CUDA $OLD has no libcublas"
}

test_a_project_that_only_the_old_toolkit_builds_is_captured_with_that() {
    needs_two_toolkits
    mkdir p
    printf '%s\n' '#if __CUDACC_VER_MAJOR__ > 12' '#error too new' '#endif' 'int two(void);' \
        'int main(void) { return two() - 2; }' >p/main.c
    echo 'int two(void) { return 2; }' >p/two.c
    printf '%b\n' app: '\tnvcc -lib two.c -o libtwo.a' '\tnvcc main.c -L. -ltwo -o app' >p/Makefile
    toolkits
    run 1 --make p --no-explain
    equal "$(of cuda=old verdict) $(of baseline verdict)" 'ok build_error'
    matches "$(of baseline detail)" "$PWD/p/main.c:2:.*too new"
}

test_a_host_compiler_that_is_too_new_for_one_toolkit() {
    needs_two_toolkits
    write_script bin/g++ 'exec g++ -U__GNUC__ -D__GNUC__=15 "$@"'
    echo 'int main() {}' >empty.cu
    printf '%s\n' axis,value,flags,nvcc cuda,new,, "cuda,old,-ccbin bin/g++,$SECOND_NVCC" >matrix.csv
    run 0 empty.cu --no-explain
    equal "$(of cuda=old verdict)" not_run
    matches "$(of cuda=old detail)" "^CUDA $OLD does not support the host compiler $PWD/bin/g"
}

test_an_arch_that_is_too_old_for_every_toolkit_gives_way() {
    echo 'int main(void) { return 0; }' >empty.c
    matrix own
    run 0 empty.c --flags '-arch=sm_20 -O2'
    matches "$(result own flags)" '^-arch=sm_7[0-9] -O2$'
    said 'asks for sm_20'
}
