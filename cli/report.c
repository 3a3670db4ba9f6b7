#include "cli/commands.h"

bool command_report(struct call *call, struct error *error)
{
    (void)call;
    return error_tool(error, "report is not built yet");
}
