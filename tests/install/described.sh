# shellcheck shell=bash
# The manual page and the completion, against --help.

readonly COMMANDS='run gen list report ticket compare doctor'

options_of() { "$FLAGMATRIX" "$1" --help | grep -oE '^  (-[a-zA-Z], )?-[-a-zA-Z]+' | tr ', ' '\n' | grep . | sort; }

# offered WORD...: for the last of the words after `flagmatrix`. What is left to Readline shows as <option>.
offered() (
    # shellcheck source=/dev/null
    . "$BUILD/flagmatrix.bash"
    # shellcheck disable=SC2317 # the real one works only inside Readline
    compopt() { [[ $2 == filenames ]] || echo "<$2>"; }
    COMP_WORDS=(flagmatrix "$@") COMP_CWORD=$#
    local word=${!#}
    _flagmatrix flagmatrix "${word#=}"
    printf '%s\n' "${COMPREPLY[@]}" | sed '/^$/d' | sort
)

# offers WANTED WORD...
offers() { equal "$(offered "${@:2}" | paste -sd ,)" "$1" "what is offered for: ${*:2}"; }

test_completion_offers_each_commands_own_options() {
    local command
    for command in $COMMANDS; do equal "$(offered "$command" -)" "$(options_of "$command")"; done
    offers compare,doctor,gen,help,list,report,run,ticket ''
    offers --version --v
    offers report,run help r
    offers --pairwise run bug.cu --pai
    offers '' step --
}

test_completion_knows_what_follows_an_option() {
    touch 'other one.csv' other.cu
    offers 'other one.csv,overnight' run -m o
    offers standard list --matrix = s
    offers 'other one.csv,overnight,quick,standard' list --matrix =
    offers sm_90 gen --arch sm_9
    offers '<dirnames>' run --cmake ''
    offers '<dirnames>' ticket -o ''
    offers '<default>' compare -o ''
    offers '<default>' run --pairwise ''
    offers '<dirnames>' report ''
    offers '' run --timeout ''
    offers '<default>' run bug.cu -- --
    # shellcheck disable=SC2016 # it must stay text
    offers '' '$(touch hit)' '-$(touch hit)' '$(touch hit)' && offers '<default>' run '-$(touch hit)' ''
    [[ ! -e hit ]] || fail 'a word was run'
}

test_manual_page_has_every_option_and_example() {
    command -v groff >/dev/null || skip 'there is no groff'
    local command line
    groff -man -ww -Tutf8 -P-cbou -rLL=200n "$BUILD/flagmatrix.1" >page.txt 2>warnings
    equal "$(cat warnings)" ''
    grep -qF "$("$FLAGMATRIX" --version)" page.txt
    for command in $COMMANDS; do
        { options_of "$command" && "$FLAGMATRIX" "$command" --help | sed '1,/^Examples:/d'; } >wanted
        while read -r line; do grep -qwF -- "$line" page.txt || fail "the page lacks: $line"; done <wanted
    done
}
