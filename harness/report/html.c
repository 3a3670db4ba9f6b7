#include "harness/report/html.h"

struct bytes html_page(struct arena *arena, const struct record *record)
{
    return text_bytes(text_format(arena, "%zu cases; see results.csv\n", record->cases.count));
}
