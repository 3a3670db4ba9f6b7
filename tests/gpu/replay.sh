# shellcheck shell=bash
# Recording launches of every kind, replaying them, and their tickets.

# repro STATUS CASE: of its ticket, in an empty folder.
repro() {
    exits 0 "$FLAGMATRIX" ticket "$REPORT" --case "$2"
    mkdir -p empty && tar -xzf "$REPORT/tickets/$2.tar.gz" -C empty
    [[ -f empty/$2/launch.txt ]] || fail "the ticket of $2 holds no launch"
    exits "$1" sh "empty/$2/repro.sh"
}

test_every_kind_of_memory_and_launch_is_replayed() {
    local name names=(nested pitched pooled pinned registered together roomy in_graph hidden)
    [[ $(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1) =~ ^[0-8]\. ]] || names+=(clustered)
    echo name,sources,replay >cases.csv
    for name in "${names[@]}"; do echo "$name,$PROGRAMS/recorded.cu,${name}_kernel:3" >>cases.csv; done
    matrix good rdc=-rdc=true "${names[@]/#/faulty_}"
    for name in "${names[@]}"; do sed -i "s/^v,faulty_$name,.*/v,faulty_$name,-DFAULTY=$name/" matrix.csv; done
    run 1 cases.csv --no-timing --no-explain
    for name in "${names[@]}"; do
        equal "$(cells results.csv detail "case=$name" verdict=not_run)" '' "what kept $name from running"
        equal "$(cells results.csv axis_v "case=$name" verdict=differs)" "faulty_$name" "what differs in $name"
        equal "$(rows results.csv "case=$name" verdict=ok)" $((${#names[@]} + 1)) "the good variants of $name"
    done
}

test_memory_that_outlives_another_context_is_replayed() {
    matrix good bad=-DGAIN=3
    run 1 "$PROGRAMS/contexts.cu" --replay scale --no-timing --no-explain
    verdict bad differs 'parameter1.*index 1 \(3 instead of 2\)'
}

test_the_first_launch_that_differs_beyond_rounding_is_found() {
    local name
    echo name,sources,flags,timeout >cases.csv
    for name in in_graph rounded halves; do echo "$name,$PROGRAMS/recorded.cu,-DCHOSEN=$name,"; done >>cases.csv
    echo "hangs,$PROGRAMS/recorded.cu,-DCHOSEN=nested -DHOW=hangs,1" >>cases.csv
    matrix good bad=-DFAULTY=CHOSEN
    run 1 cases.csv --no-timing --explain-time 20
    for name in in_graph rounded halves hangs; do
        matches "$(cells findings.csv summary "case=$name")" 'launch 3 of [a-z_]*\(\) is the first'
        repro 0 $name
    done
}

test_params_launch_cooperatively_and_with_much_shared_memory() {
    local launch=(0 "$PROGRAMS/recorded.cu" --grid 2 --block 64 --params 'inout:i32[128]=index i32=1' --no-timing)
    matrix only
    run "${launch[@]}" --kernel together_kernel --cooperative
    run "${launch[@]}" --kernel roomy_kernel --shared 33000
}
