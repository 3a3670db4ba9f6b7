#include "cli/commands.h"
#include "harness/report/render.h"

#include <stdio.h>

bool command_report(struct call *call, struct error *error)
{
    strings inputs = call->options.request.inputs;
    if (inputs.count != 1)
        return error_input(error, "report takes one folder, as in: flagmatrix report reports/latest");
    struct record record;
    if (!record_load(call->arena, inputs.at[0], &record, error) || !render_reports(&record, error))
        return false;
    printf("%s/report.html\n", text_excerpt(call->arena, text_bytes(inputs.at[0]), ERROR_TEXT_BYTES));
    return true;
}
