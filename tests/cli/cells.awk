# usage: awk -f cells.awk COLUMN [COLUMN=VALUE...] <FILE
# Prints one column of the rows that have the given values. It shares no code with the tool's own CSV reader.
BEGIN {
    for (i = 1; i < ARGC; i++)
        word[i] = ARGV[i]
    words = ARGC - 1
    ARGC = 1
}

function split_record(text,    count, size) {
    for (count = 1;; count++) {
        if (match(text, /^"([^"]|"")*"/)) {
            size = RLENGTH
            cell[count] = substr(text, 2, size - 2)
            gsub(/""/, "\"", cell[count])
        } else {
            size = index(text ",", ",") - 1
            cell[count] = substr(text, 1, size)
        }
        if (cell[count] ~ /^'[-=+@]/)
            cell[count] = substr(cell[count], 2)
        if (size == length(text))
            return count
        text = substr(text, size + 2)
    }
}

function refuse(why) {
    print why >"/dev/stderr"
    exit 1
}

function position(name) {
    if (!(name in column))
        refuse("there is no column " name)
    return column[name]
}

{
    record = open ? record "\n" $0 : $0
    open = gsub(/"/, "\"", record) % 2
    if (open)
        next
    sub(/\r$/, "", record)
    count = split_record(record)
    if (!columns) {
        for (columns = 0; columns < count; columns++)
            column[cell[columns + 1]] = columns + 1
        wanted = position(word[1])
        next
    }
    if (count != columns)
        refuse("line " NR " has " count " cells, not " columns)
    for (i = 2; i <= words; i++) {
        at = index(word[i], "=")
        if (cell[position(substr(word[i], 1, at - 1))] "" != substr(word[i], at + 1))
            next
    }
    print cell[wanted]
}
