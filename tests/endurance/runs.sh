# shellcheck shell=bash
# A long night.

# use_after RUNS: the tool's memory in KB, and its open files, once a program has run that often.
use_after() {
    until [[ -s count && $(stat -c %s count) -ge $1 ]]; do sleep 0.1; done
    echo "$(awk '/^VmRSS/ { print $2 }' "/proc/$STARTED/status") $(find "/proc/$STARTED/fd" -type l | wc -l)"
    touch "gate$1"
}

# The journal's runs stay in memory, at under 1 KB each; nothing else may.
test_ten_thousand_runs_leak_no_memory_and_no_files() {
    local early late
    cat >counts.c <<TEXT
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
int main(void)
{
    char gate[4096];
    int fd = open("$PWD/count", O_WRONLY | O_CREAT | O_APPEND, 0666);
    long runs = write(fd, ".", 1) == 1 ? lseek(fd, 0, SEEK_CUR) : 0;
    snprintf(gate, sizeof gate, "$PWD/gate%ld", runs);
    while ((runs == 1000 || runs == 10000) && access(gate, F_OK) != 0) usleep(10000);
    return puts("counted") < 0;
}
TEXT
    matrix only
    in_background counts.c --repeat 10000 --timeout 100
    read -ra early < <(use_after 1000)
    read -ra late < <(use_after 10000)
    ends_with 0
    echo "KB and files after 1,000 runs: ${early[*]}; after 10,000: ${late[*]}"
    equal "${late[1]}" "${early[1]}" 'the number of open files'
    ((late[0] - early[0] < 9000)) || fail 'memory has grown by more than 1 KB a run'
}
