# Where a command's time went, from the runs in its report. For run.sh, which gives it one run a line, in the order of
# their starts: the start in seconds, wall_ms, role, case and variant, parted by tabs. `wall` is the command's time.
BEGIN { FS = "\t"; split("verdicts timing counters explaining", uses, " ") }

# One run under ncu has a row for each of its cubins.
$3 == "counters" && $1 == counted { next }
$3 == "counters" { counted = $1 }

{
    use = $3 == "counters" ? $3 : $3 ~ /dump|sanitize|record|replay/ || $5 ~ /^followup-/ ? "explaining" : $3 == "time" ? "timing" : "verdicts"
    if (NR == 1) first = $1
    else if ($1 > end) idle[use] += $1 - end
    end = $1 + $2 / 1000
    if (!($4 in seen)) cases[++count] = $4
    seen[$4] += $2 / 1000
    runs[use]++; seconds[use] += $2 / 1000
    runs[$4, use]++; seconds[$4, use] += $2 / 1000
}

END {
    printf "  %6.1f s building, until the first run\n", first
    for (u = 1; u in uses; u++)
        printf "  %6.1f s in %d runs for %s, and %.1f s before them with nothing running\n",
            seconds[uses[u]], runs[uses[u]], uses[u], idle[uses[u]]
    printf "  %6.1f s after the last run\n", wall - end
    for (c = 1; c <= count && count > 1; c++) {
        line = ""
        for (u = 1; u in uses; u++)
            if ((cases[c], uses[u]) in runs)
                line = line sprintf(", %s %.1f s (%d)", uses[u], seconds[cases[c], uses[u]], runs[cases[c], uses[u]])
        printf "    %s:%s\n", cases[c], substr(line, 2)
    }
}
