# shellcheck shell=bash
# Bash completion for flagmatrix. Its table is written at build time, from the tool's own table of options.

# Offers those of the arguments that start with the caller's $word.
_flagmatrix_offer() {
    local choice
    for choice; do [[ $choice != "$word"* ]] || COMPREPLY+=("$choice"); done
}

# _flagmatrix_value KIND
_flagmatrix_value() {
    local found=()
    case $1 in
    file) compopt -o default ;;
    folder) compopt -o dirnames ;;
    matrix)
        compopt -o filenames -o plusdirs
        _flagmatrix_offer "${matrices[@]}"
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -X '!*.[cCtT][sS][vV]' -- "$word")
        ;;
    arch)
        mapfile -t found < <("${NVCC:-nvcc}" --list-gpu-code 2>/dev/null)
        _flagmatrix_offer "${found[@]}"
        ;;
    esac
}

_flagmatrix_options() {
    local key
    for key in "${!kinds[@]}"; do [[ $key != "$command "* ]] || _flagmatrix_offer "${key#* }"; done
}

_flagmatrix() {
    local commands=() matrices=() && local -A operands=() kinds=() # @TABLE@
    local word=${2-} command=${COMP_WORDS[1]-} before=$((COMP_CWORD - 1)) kind at
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        if [[ $word == -* ]]; then _flagmatrix_offer --help --version; else _flagmatrix_offer "${commands[@]}" help; fi
        return 0
    fi
    [[ $command != help || $COMP_CWORD -ne 2 ]] || _flagmatrix_offer "${commands[@]}"
    [[ " ${commands[*]} " == *" $command "* ]] || return 0
    for ((at = 2; at < COMP_CWORD; at++)); do
        [[ ${COMP_WORDS[at]} != -- ]] || { _flagmatrix_value file && return; }
    done
    # Bash makes three words of --option=value.
    [[ ${COMP_WORDS[before]} != = ]] || before=$((before - 1))
    kind=switch
    [[ ! ${COMP_WORDS[before]} =~ ^-[-a-zA-Z]+$ ]] || kind=${kinds[$command ${COMP_WORDS[before]}]-switch}
    if [[ $kind != switch ]]; then
        _flagmatrix_value "$kind"
    elif [[ $word == -* || ${operands[$command]} == none ]]; then
        _flagmatrix_options
    else
        _flagmatrix_value "${operands[$command]}"
    fi
}

complete -F _flagmatrix flagmatrix
