#include "cli/commands.h"

bool command_compare(struct call *call, struct error *error)
{
    (void)call;
    return error_tool(error, "compare is not built yet");
}
