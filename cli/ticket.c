#include "cli/commands.h"

bool command_ticket(struct call *call, struct error *error)
{
    (void)call;
    return error_tool(error, "ticket is not built yet");
}
