# usage: awk -f manual.awk TABLE flagmatrix.1.in, where TABLE is what `flagmatrix describe` prints (see cli/help.h).
BEGIN {
    FS = "\t"
    ESCAPE["\\"] = "\\e"; ESCAPE["-"] = "\\-"; ESCAPE["'"] = "\\(aq"; ESCAPE["\""] = "\\(dq"
    ESCAPE["`"] = "\\(ga"; ESCAPE["~"] = "\\(ti"; ESCAPE["^"] = "\\(ha"
}

# Text that comes out as it was typed, so that it can be pasted into a shell.
function roff(text,    out, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (c in ESCAPE ? ESCAPE[c] : c)
    }
    return (text ~ /^\./ ? "\\&" : "") out
}

function bold(text) { return text == "" ? "" : "\\fB" roff(text) "\\fR" }

function option_entry() {
    return ".TP\n" bold($2) ($2 != "" && $3 != "" ? ", " : "") bold($3) ($4 == "" ? "" : " \\fI" roff($4) "\\fR") "\n" roff($5) "\n"
}

function add(part, text) { parts["@" part "@"] = parts["@" part "@"] text }

function end_examples() {
    if (in_examples)
        add("COMMANDS", ".EE\n")
    in_examples = 0
}

NR != FNR {
    end_examples()
    sub(/@VERSION@/, version)
    if ($0 in parts)
        printf "%s", parts[$0]
    else if ($0 !~ /^\.\\"/)
        print
    next
}

$1 == "version" { version = $2 }
$1 == "command" {
    end_examples()
    add("SYNOPSIS", bold("flagmatrix " $2) ($3 == "" ? "" : " " roff($3)) "\n")
    add("COMMANDS", ".SS \"" roff($2 ": " $4) "\"\n")
    fresh = 1
}
$1 == "text" && $2 == "" { gap = !fresh }
$1 == "text" && $2 != "" {
    add("COMMANDS", (gap ? ".PP\n" : "") roff($2) "\n")
    gap = fresh = 0
}
$1 == "option" { add("COMMANDS", option_entry()) }
$1 == "column" && !seen[$3]++ { add("COLUMNS", option_entry()) }
$1 == "example" {
    add("COMMANDS", (in_examples ? "" : ".PP\nExamples:\n.PP\n.EX\n") ($2 ~ /^#/ ? roff($2) : bold($2)) "\n")
    in_examples = 1
}
