# shellcheck shell=bash
# What a program prints and writes: which of it is compared, and how.

# program NAME: a C file from standard input, with the usual headers.
program() {
    printf '#include <%s.h>\n' math signal stdio stdlib string sys/random time unistd >"$1"
    cat >>"$1"
}

# In each case, v=harmless has other times or rounding noise, and v=bad another result.
test_results_alarm_and_times_and_rounding_do_not() {
    cp "$ROOT/tests/projects/outputs/matrix.csv" .
    run 1 "$ROOT/tests/projects/outputs/cases.csv"
    equal "$(cells results.csv verdict axis_v=good | sort -u)" ok
    equal "$(cells results.csv verdict axis_v=harmless | sort -u)" ok
    equal "$(cells results.csv case axis_v=bad verdict=ok)" race_in_all
    equal "$(cells findings.csv case kind=unstable)" race_in_all
}

test_a_program_seeded_by_the_clock_is_compared() {
    program seeded.c <<'C'
int main(void)
{
    srand(time(NULL));
    printf("sum %d\nat %p\n", rand() % 100000 + OFF, (void *)malloc(1));
}
C
    matrix good=-DOFF=0 'optimised=-DOFF=0 -O2' off=-DOFF=1
    run 1 seeded.c
    verdict optimised ok
    verdict off differs sum
    matches "$(result optimised checked)" 'under a fixed clock'
    equal "$(rows findings.csv kind=unstable)" 0
}

test_an_order_that_a_seed_decides_is_compared() {
    program argsort.c <<'C'
int main(void)
{
    int keys[12], order[12];
    srand(time(NULL));
    for (int i = 0; i < 12; i++) keys[i] = rand(), order[i] = i;
    for (int i = 0; i < 12; i++)
        for (int j = i + 1, first; j < 12; j++)
            if ((keys[order[j]] < keys[order[i]]) != BACKWARDS) first = order[i], order[i] = order[j], order[j] = first;
    for (int i = 0; i < 12; i++) printf("index %d\n", order[i]);
}
C
    matrix good=-DBACKWARDS=0 'optimised=-DBACKWARDS=0 -O2' backwards=-DBACKWARDS=1
    run 1 argsort.c --no-explain
    verdict optimised ok
    verdict backwards differs index
    matches "$(result optimised checked)" 'under a fixed clock$'
}

test_a_rare_order_of_lines_fails_only_once_repeats_rule_out_chance() {
    program ranks.c <<'C'
int main(void)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    FILE *tally = fopen(TALLY, "a");
    int late = RARE && ftell(tally) % atoi(getenv("PERIOD")) == 0;
    fputc('x', tally);
    fprintf(stderr, "rank %d is ready\nrank %d is ready\n", late, !late);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("took %ld ns\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
}
C
    matrix "steady=-DRARE=0 -DTALLY='\"$PWD/steady\"'" "rare=-DRARE=1 -DTALLY='\"$PWD/rare\"'"
    PERIOD=10 run 0 ranks.c --no-timing
    verdict rare ok '^3 of 30 runs .* another order.*"rank 1 is ready"'
    PERIOD=10 run 1 ranks.c --no-timing --no-explain --repeat 150
    verdict rare flaky '^failed 15 of 150 runs'

    # Between reports, the excused runs count, and are no changed result.
    PERIOD=999 REPORT=never run 0 ranks.c --no-timing --repeat 30
    PERIOD=5 REPORT=some run 0 ranks.c --no-timing --repeat 30
    PERIOD=2 REPORT=more run 1 ranks.c --no-timing --no-explain --repeat 30
    exits 0 "$FLAGMATRIX" compare never some
    exits 0 "$FLAGMATRIX" compare some more
    exits 1 "$FLAGMATRIX" compare never more
    # Nor do they make a race of the case, among whose failures a new one would be lost.
    sed -i 's/^}$/return RARE;}/' ranks.c
    PERIOD=999 REPORT=broken run 1 ranks.c --no-timing --no-explain
    exits 1 "$FLAGMATRIX" compare some broken
    said 'New failure'
    exits 0 "$FLAGMATRIX" compare broken some
    said Fixed
}

test_a_clock_that_cannot_be_faked_goes_by_its_label() {
    [[ $(uname -m) == x86_64 ]] || skip 'it reads the time stamp counter'
    program cycles.c <<'C'
int main(void)
{
    unsigned long long start = __builtin_ia32_rdtsc();
    usleep(PAUSE);
    printf("took %llu cycles, sum %d\n", __builtin_ia32_rdtsc() - start, SUM);
}
C
    matrix 'good=-DPAUSE=100 -DSUM=4' 'late=-DPAUSE=90000 -DSUM=4' 'off=-DPAUSE=100 -DSUM=5'
    run 1 cycles.c
    verdict late ok
    verdict off differs
    matches "$(result late checked)" 'times by their labels'
    equal "$(rows findings.csv kind=unstable)" 0
}

# The program gives up if its time is not between LEAST and MOST seconds, as under one faked clock or both.
test_a_program_may_fail_under_a_faked_clock() {
    local limits
    program guarded.c <<'C'
int main(int count, char **arguments)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    usleep(100000);
    clock_gettime(CLOCK_MONOTONIC, &end);
    double t = end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9;
    if (t <= atof(arguments[1]) || t > atof(arguments[2]))
        return 1;
    printf("%s %.9f\norbital period = %.1f s\n", arguments[3], (t - 0.1) * SCALE, PERIOD);
}
C
    matrix 'good=-DSCALE=1 -DPERIOD=5400.2' 'late=-DSCALE=900 -DPERIOD=5400.2' 'off=-DSCALE=1 -DPERIOD=17.9'
    for limits in '0.05 99 x clock' '0 15 x clock' '0.05 15 elapsed label'; do
        # shellcheck disable=SC2086 # several arguments
        run 1 guarded.c --no-explain -- ${limits% *}
        equal "$(cells results.csv verdict | xargs)" 'ok ok differs' "the verdicts with $limits"
        equal "$(cells left_out.csv reason)" "${limits##* }"
        equal "$(rows findings.csv kind=unstable)" 0
    done
}

test_times_of_two_functions_may_be_subtracted_and_resource_usage_is_left_out() {
    program usage.c <<'C'
#include <sys/resource.h>
#include <sys/time.h>
int main(void)
{
    struct timeval start;
    struct timespec end;
    struct rusage used;
    gettimeofday(&start, NULL);
    memset(malloc(MEGABYTES << 20), 1, MEGABYTES << 20);
    clock_gettime(CLOCK_REALTIME, &end);
    double t = end.tv_sec - start.tv_sec + (end.tv_nsec / 1000 - start.tv_usec) / 1e6;
    if (t <= 0 || getrusage(RUSAGE_SELF, &used))
        return 1;
    printf("%f %ld %ld %ld %ld %ld sum %d\n", t, used.ru_maxrss, used.ru_minflt, used.ru_majflt, used.ru_nvcsw,
           used.ru_nivcsw, SUM);
}
C
    matrix 'good=-DMEGABYTES=1 -DSUM=4' 'large=-DMEGABYTES=40 -DSUM=4' 'off=-DMEGABYTES=1 -DSUM=5'
    run 1 usage.c --no-explain
    equal "$(cells results.csv verdict | xargs)" 'ok ok differs'
    equal "$(rows left_out.csv reason=clock)" 6
    equal "$(rows findings.csv kind=unstable)" 0
}

test_a_debug_build_that_varies_fails() {
    program race.c <<'C'
int main(void)
{
    unsigned lost = 0;
    if (RACES && getrandom(&lost, sizeof lost, 0) < 0)
        return 2;
    printf("sum = %f\n", 2e6 - lost % 1000000);
}
C
    matrix release=-DRACES=0 'debug=-DRACES=1 -G'
    run 1 race.c
    verdict release ok
    matches "$(result debug verdict)" 'differs|flaky'
}

# Fast math drops the 1, which the program's own check may or may not mind.
reassociating() {
    program sum.c <<C
int main(int count, char **arguments)
{
    float large = count * 1e8f;
    float small = count;
    printf("Average reserve: %.2f\n", 13.02 + OFF + ((large + small) - large));
    $1
}
C
    matrix 'good=-DOFF=0 -O2' 'fast=-DOFF=0 -O2 -Xcompiler -ffast-math' 'off=-DOFF=1 -O2'
}

test_rounding_under_a_passed_check_is_a_note() {
    reassociating 'puts("Test passed");'
    run 1 sum.c
    verdict fast ok 'only by rounding.*14.02'
    verdict off differs
    equal "$(cells findings.csv condition kind=rounding)" v=fast
}

test_rounding_that_nothing_checks_differs() {
    reassociating ''
    run 1 sum.c
    verdict fast differs
    matches "$(cells findings.csv cause kind=differs)" 'rounding was amplified'
    equal "$(rows findings.csv kind=rounding)" 0
}

test_a_few_pixels_that_rounding_turns_are_a_note() {
    local form
    program picture.c <<'C'
int main(int count, char **arguments)
{
    float large = count * 1e8f;
    float small = count;
    int turned = (large + small) - large ? TURNED : BROKEN;
    FILE *file = fopen("picture.pgm", "w");
    fprintf(file, "%s\n100 100\n255\n", arguments[1]);
    for (int i = 0; i < 100 * 100; i++)
        fprintf(file, arguments[1][1] == '2' ? "%d\n" : "%c", i < turned ? 200 : 7);
}
C
    matrix 'good=-O2 -DTURNED=0 -DBROKEN=0' 'few=-O2 -Xcompiler -ffast-math -DTURNED=5 -DBROKEN=0' \
        'many=-O2 -Xcompiler -ffast-math -DTURNED=500 -DBROKEN=0' 'broken=-O2 -DTURNED=5 -DBROKEN=5'
    for form in P5 P2; do
        run 1 picture.c --no-explain -- "$form"
        equal "$(cells results.csv verdict | xargs)" 'ok ok differs differs' "the verdicts with $form"
    done
}

test_every_written_file_is_compared_unless_outputs_narrows_that() {
    local outputs
    program writer.c <<'C'
int main(void)
{
    fputs("started\n", fopen("log.txt", "w"));
    if (ANSWER)
        fprintf(fopen("answer.txt", "w"), "answer %d\n", ANSWER);
}
C
    matrix good=-DANSWER=42 other=-DANSWER=43 none=-DANSWER=0 'optimised=-DANSWER=42 -O2'
    run 1 writer.c
    verdict other differs 'answer.txt.*43'
    verdict none differs answer.txt
    for outputs in answer.txt '*' . './*.txt'; do
        run 1 writer.c --outputs "$outputs"
        equal "$(cells results.csv verdict | xargs)" 'ok differs differs ok' "the verdicts with $outputs"
    done
    run 0 writer.c --outputs log.txt
    matches "$(result other checked)" 'not compared: answer.txt'
    run 2 writer.c --outputs anwser.txt
    said 'anwser.txt.*matches no file'
    [[ ! -e answer.txt ]] || fail 'it wrote beside its source'
}

test_a_changed_input_and_a_path_in_an_argument_are_compared() {
    program writer.c <<'C'
int main(int count, char **arguments)
{
    const char *path = strchr(arguments[1], '=') ? strchr(arguments[1], '=') + 1 : arguments[1];
    fprintf(fopen(path, arguments[2]), "answer %d\n", ANSWER);
}
C
    matrix good=-DANSWER=42 other=-DANSWER=43 'optimised=-DANSWER=42 -O2'
    echo 'answer 1' >state.txt
    run 1 writer.c -- state.txt a
    verdict other differs 'state.txt.*43'
    equal "$(cat state.txt)" 'answer 1'
    mkdir elsewhere
    run 1 writer.c -- "--out=$PWD/elsewhere/result.txt" w
    equal "$(cells results.csv verdict | xargs)" 'ok differs ok'
    # A log that every run appends to.
    run 1 writer.c -- "$PWD/elsewhere/log.txt" a
    equal "$(cells results.csv verdict | xargs)" 'ok differs ok'
}

test_a_file_named_by_the_date_is_still_compared() {
    program dated.c <<'C'
int main(void)
{
    char name[40];
    sprintf(name, "run_%d_%ld.txt", getpid(), (long)time(NULL));
    fprintf(fopen(name, "w"), "answer %d\n", ANSWER);
}
C
    matrix good=-DANSWER=42 other=-DANSWER=43 'optimised=-DANSWER=42 -O2'
    run 1 dated.c
    equal "$(cells results.csv verdict | xargs)" 'ok differs ok'
}

test_the_middle_of_a_long_output_counts() {
    program long.c <<'C'
int main(void)
{
    for (int i = 0; i < 400000; i++)
        printf(i == 200000 ? "step %d: %s\n" : "step %d: all is well with this one\n", i, i == 200000 ? MIDDLE : "");
}
C
    matrix 'good=-DMIDDLE=\"1.00000\"' 'rounds=-DMIDDLE=\"1.00001\"' 'off=-DMIDDLE=\"2.00000\"' 'fails=-DMIDDLE=\"FAILED\"'
    run 1 long.c --no-explain
    verdict rounds ok
    verdict off differs 'line 200001'
    verdict fails wrong 'step 200000: FAILED'
}

test_patterns_may_be_lazy() {
    program tagged.c <<'C'
int main(void)
{
    printf("<host %d> sum %d <end>\n", HOST, SUM);
}
C
    matrix 'good=-DHOST=1 -DSUM=4' 'moved=-DHOST=2 -DSUM=4' 'off=-DHOST=1 -DSUM=5'
    run 1 tagged.c --ignore '<.*?>'
    equal "$(cells results.csv verdict | xargs)" 'ok ok differs'
}

test_a_pause_does_not_use_up_the_limit() {
    program paused.c <<'C'
int main(void)
{
    pid_t self = getpid();
    if (!fork()) {
        sleep(2);
        _exit(kill(self, SIGCONT));
    }
    raise(SIGSTOP);
    puts("sum 4");
}
C
    matrix only
    run 0 paused.c --timeout 1
    verdict only ok
}
