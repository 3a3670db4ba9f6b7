# usage: awk -f completion.awk TABLE completion.bash, where TABLE is what `flagmatrix describe` prints (see cli/help.h).
# The variable `files` lists the bundled matrices.
BEGIN {
    FS = "\t"
    gsub(/matrices\/|\.csv/, "", files)
}

# What follows an option, by the placeholder in its help.
function kind() {
    if ($4 == "")
        return "switch"
    if ($3 == "--matrix")
        return "matrix"
    return $4 == "DIR" ? "folder" : $4 ~ /FILE/ ? "file" : $4 == "sm_XX" ? "arch" : "text"
}

NR != FNR {
    if ($0 !~ /# @TABLE@$/) {
        print
        next
    }
    printf "    local commands=(%s) matrices=(%s)\n", substr(commands, 2), files
    printf "    local -A operands=(%s)\n", substr(operands, 2)
    printf "    local -A kinds=(\n%s    )\n", kinds
    next
}

$1 == "command" {
    command = $2
    commands = commands " " command
    operands = operands " [" command "]=" ($3 ~ /^INPUT/ ? "file" : $3 ~ /^[A-Z]/ ? "folder" : "none")
}
$1 == "option" || $1 == "column" {
    for (field = 2; field <= 3; field++)
        if ($field != "")
            kinds = kinds "        ['" command " " $field "']=" kind() "\n"
}
