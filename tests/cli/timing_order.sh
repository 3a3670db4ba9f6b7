# shellcheck shell=bash
# Whether a case's timing runs come before the explanation of its failures, or after it.
# shellcheck source=tests/doubling.sh
. "$ROOT/tests/doubling.sh"

test_a_failure_is_explained_before_the_other_variants_are_timed() {
    matrix 'plain=-Xptxas -O0' 'wide=-Xptxas -O0 -DGAIN=3' optimised
    FLAGS=-DMODE=by_level doubling 1
    matches "$(cells runs.csv role | xargs)" ' record .* time$' 'the order of the runs'
    equal "$(rows runs.csv role=time variant=v=wide)" 1 'the timing runs of the second good variant'
}

test_a_verdict_that_a_timing_run_changes_is_explained_too() {
    insert 'cuInit' "if (GAIN == 3 && (getenv(\\\"FLAGMATRIX_PROBE_RECORDS\\\") || !access(\\\"$PWD/timed\\\", F_OK))) \
        return !!fopen(\\\"$PWD/timed\\\", \\\"w\\\");"
    matrix 'plain=-Xptxas -O0' 'later=-Xptxas -O0 -DGAIN=3' optimised
    FLAGS=-DMODE=by_level doubling 1
    verdict later flaky
    equal "$(cells findings.csv kind | sort | xargs)" 'differs flaky'
    equal "$(cells findings.csv seconds kind=differs | awk '{ print ($1 > 0.5) }')" 1 'whether the builds count in its time'
    [[ -z $(find "$REPORT/evidence" -name 'differs-2.*') ]] || fail 'evidence is there twice'
}

test_variation_that_shows_after_a_failed_timing_run_is_a_finding() {
    insert 'cuInit' "if (GAIN == 4) return 1; unsigned sum = 0; \
        if (!access(\\\"$PWD/timed\\\", F_OK)) fread(&sum, 3, 1, fopen(\\\"/dev/urandom\\\", \\\"r\\\")); \
        else if (GAIN == 3 && getenv(\\\"FLAGMATRIX_PROBE_RECORDS\\\")) return !!fopen(\\\"$PWD/timed\\\", \\\"w\\\"); \
        printf(\\\"sum %u\\\", sum); puts(\\\"\\\");"
    matrix plain later=-DGAIN=3 failing=-DGAIN=4
    doubling 1
    equal "$(cells findings.csv kind | sort | xargs)" 'unstable wrong'
}

test_timing_does_not_wait_under_a_budget_or_for_a_known_failure() {
    local options
    matrix 'plain=-Xptxas -O0' 'wide=-Xptxas -O0 -DGAIN=3' optimised
    for options in '1 --budget 10m' '0 --known differs'; do
        # shellcheck disable=SC2086 # several words
        REPORT=report${options%% *} FLAGS=-DMODE=by_level doubling $options
        matches "$(REPORT=report${options%% *} cells runs.csv role | xargs)" 'time.* time .*record' 'the order of the runs'
    done
}

test_a_program_of_several_googletest_tests_is_timed_before_it_is_split() {
    insert 'cuInit' 'puts("[==========] Running 2 tests from 1 test suite.");'
    matrix 'plain=-Xptxas -O0' 'wide=-Xptxas -O0 -DGAIN=3' optimised
    FLAGS=-DMODE=by_level doubling 1
    matches "$(cells runs.csv role | xargs)" 'time.* time .*record' 'the order of the runs'
}
