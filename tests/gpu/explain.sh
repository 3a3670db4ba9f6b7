# shellcheck shell=bash
# Evidence from cuda-gdb and compute-sanitizer.

marked_line() { grep -n "// $1\$" "$PROGRAMS/explain.cu" | cut -d: -f1; }

test_a_fault_an_unset_read_and_a_hang_on_the_host_are_told_apart() {
    command -v cuda-gdb >/dev/null || skip 'no cuda-gdb'
    command -v compute-sanitizer >/dev/null || skip 'no compute-sanitizer'
    modes good stray unset host_stuck
    run 1 "$PROGRAMS/explain.cu" --no-timing --timeout 0.6
    equal "$(cells findings.csv line kind=cuda_error)" "$(marked_line stray)"
    matches "$(cells findings.csv cause kind=cuda_error)" '^your code.*memcheck'
    equal "$(cells findings.csv line kind=wrong)" "$(marked_line unset)"
    matches "$(cells findings.csv cause kind=wrong)" '^your code.*initcheck'
    matches "$(cells findings.csv summary kind=hang)" 'no kernel was running'
}
