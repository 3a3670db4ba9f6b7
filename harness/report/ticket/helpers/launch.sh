#!/bin/sh
#: The template of the script of a ticket that holds one launch; see template.h. launch_script.c chooses its sections.
#if never
# shellcheck disable=SC2015,SC2034,SC2154,SC2317
#end
# Builds one kernel twice in a temporary folder, launches both builds on the same memory, and looks for the finding of
# ticket.md. Exit status: 0 it shows, 1 it does not, 2 it could not be tried.
# NVCC and PTXAS name the compilers. KEEP=1 leaves the folder. REDUCE=FILE takes that file from the current folder.
#insert finding

say() { printf '%s\n' "$*" | tr -d '\000-\010\013-\037\177' || :; }
cannot_try() { say "CANNOT TRY: $*" && exit 2; }
not_reproduced() { say "NOT REPRODUCED: $*" && exit 1; }
path_of() (unset -f nvcc ptxas && cd "$called_in" && found=$(command -v "$1") && [ -f "$found" ] && realpath -s "$found")
nvcc() { "$compiler" "$@"; }
#if !source
ptxas() { "$assembler" "$@"; }
#end
build() { # good|bad COMPILER VERSION LABEL
#if source
    say "building the $4 side, which nvcc $3 first built; nvcc here is $(nvcc --version | sed -n 's/.*release .*, V//p')"
#else
    assembler=$(path_of "$2") || cannot_try "there is no $2; put ptxas in PATH, or name it in PTXAS"
    say "building the $4 side, which ptxas $3 first built; ptxas here is $(ptxas --version | sed -n 's/.*release .*, V//p')"
#end
    "build_$1" >log 2>&1 || cannot_try "that does not build here: $(tail -n 5 log)"
}
launch() { # good|bad SECONDS LABEL
    timeout -s KILL "$2" ./launcher "$1.cubin" "$kernel" launch.txt memory.bin "$buffer" >/dev/null 2>log
    status=$? && say "$3: exit status $status $(tail -n 1 log)"
    [ "$status" -ne 5 ] && ! grep -Eq 'returned (2|35|46|100|209|222|500|801)$' log || cannot_try "this GPU or driver cannot run it"
}
#if differs
# Each value from element $first on is held against the column `expected` of values.txt.
fails() { [ "$status" -eq 0 ] && { echo && od -An -v -w"$size" -t"$type$size" -j$((first * size)) -N$((count * size)) "$buffer"; } |
    paste values.txt - | awk -v type="$type" -v relative="$relative" -v absolute="$absolute" '
    function abs(x) { return x < 0 ? -x : x }
#end
#if half
    { one = 2 ^ '"$fraction_bits"'; top = 32768 / one - 1; e = int($4 % 32768 / one); m = $4 % one / one; type = "f" }
    { $4 = ($4 > 32767 ? "-" : "") (e == top ? m ? "nan" : "inf" : sprintf("%.9g", (e ? 1 + m : 2 * m) * 2 ^ (e - (top - 1) / 2))) }
#end
#if differs
    function near(a, b) { return abs(a - b) <= absolute + 0 || abs(a - b) <= relative * (abs(a) > abs(b) ? abs(a) : abs(b)) }
    NR == 1 || $2 "" == $4 "" || $2 $4 ~ /nan.*nan/ || type == "f" && $2 $4 !~ /n/ && near($2, $4) { next }
    { print "element " $1 ": found " $4 " instead of " $2; found = 1; exit } END { exit !found }'; }
#end
#if hangs
fails() { [ "$status" -eq 137 ] && say "it is still running at the time limit"; }
#end
#if fails
fails() { [ "$status" -eq 4 ] && grep -q "returned $code\$" log; }
#end
#if overruns
fails() { [ "$status" -eq 3 ]; }
#end

#insert arguments
unset NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS CDPATH && export LC_ALL=C PATH="$PATH:${CUDA_HOME:-${CUDA_PATH:-/usr/local/cuda}}/bin"
case $TMPDIR in *,* | [!/]*) unset TMPDIR ;; esac # nvcc cannot take a comma, and builds run in another folder
called_in=$PWD && here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || cannot_try "set TMPDIR"
trap 'if [ -n "$KEEP" ]; then say "kept $work"; else rm -rf "$work"; fi' EXIT
trap 'exit 130' INT TERM HUP PIPE
for name in $files; do cp -RL "$here/$name" . || cannot_try "the ticket lacks $name"; done
case /$REDUCE/ in //) ;; //* | */../*) false ;; *) [ -f "./$REDUCE" ] ;; esac || cannot_try "$REDUCE is no file of the ticket"
[ -z "$REDUCE" ] || cp -f "$called_in/$REDUCE" "./$REDUCE" 2>/dev/null || cp -f "$called_in/${REDUCE##*/}" "./$REDUCE" ||
    cannot_try "REDUCE is set, but the current folder has no ${REDUCE##*/}"
compiler=$(path_of "${NVCC:-nvcc}") || cannot_try "there is no ${NVCC:-nvcc}; put nvcc in PATH, or name it in NVCC"
tools=$(nvcc --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p') && PATH=$tools:$PATH
#if toolkit
ln -s "$tools/.." TOOLKIT
#end
#if two_ptxas
[ "$(path_of "${PTXAS_GOOD:-${PTXAS:-ptxas}}")" != "$(path_of "${PTXAS_BAD:-${PTXAS:-ptxas}}")" ] ||
    cannot_try "the pair needs two programs; set PTXAS_GOOD to ptxas $version_good and PTXAS_BAD to ptxas $version_bad"
#end
build good "${PTXAS_GOOD:-${PTXAS:-ptxas}}" "$version_good" "$good"
build bad "${PTXAS_BAD:-${PTXAS:-ptxas}}" "$version_bad" "$bad"
nvcc -cudart none launcher.c -o launcher -ldl || cannot_try "launcher.c does not build here"
gpu=$(timeout -s KILL 60 ./launcher) && say "GPU here: ${gpu#* * } (sm_${gpu%% *})" || cannot_try "there is no GPU that CUDA can use"
#: The bad side's limit allows for what this machine takes to start CUDA, in one more than LAUNCHER_PROCESSES.
started=$(date +%s) && launch good $((limit + 60)) "$good" && limit=$((limit + 6 * ($(date +%s) - started + 1)))
[ "$status" -eq 0 ] && ! fails || not_reproduced "the $good side fails too"
for try in 1 2 3; do
    launch bad "$limit" "$bad"
    ! fails || { say "REPRODUCED: $title" && exit 0; }
    [ "$status" -ne 137 ] || break
done
not_reproduced "the $bad side does not behave as the ticket says"
