# shellcheck shell=bash
# Runs programs/doubling.cu on the stand-in driver.
export LD_LIBRARY_PATH=$ROOT/build/stand-in${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# doubling STATUS OPTION...
doubling() {
    # The stand-in plays CUPTI too, but the tool must first find some file of that name.
    mkdir -p home/extras/CUPTI/lib64 && touch home/extras/CUPTI/lib64/libcupti.so
    [[ -f doubling.cu ]] || cp "$PROGRAMS/doubling.cu" .
    CUDA_HOME=$PWD/home run "$1" doubling.cu --flags "-no-compress -ldl ${FLAGS-}" "${@:2}"
}

# insert TEXT STATEMENTS: writes a ./doubling.cu that has them before the line with that text.
insert() {
    awk -v text="$1" -v statements="$2" 'NR == 1 { print "#include <sys/wait.h>\n#include <unistd.h>" }
        index($0, text) { print statements } 1' "$PROGRAMS/doubling.cu" >doubling.cu
}
