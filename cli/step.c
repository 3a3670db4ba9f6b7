#include "gen/build/step.h"

#include "cli/commands.h"

bool command_step(struct call *call, struct error *error)
{
    const struct options *options = &call->options;
    if (!options->store || !options->out || !options->toolkit || !options->arguments.count)
        return error_input(error, "only a generated build.ninja runs a step; see flagmatrix --help");
    struct job job = {options->arguments, options->toolkit, options->store,
                      options->plain,     options->native,  "build/stages"};
    return options->stage ? step_stage(call->arena, &job, (size_t)text_long(options->stage), options->out, error)
                          : step_variant(call->arena, &job, options->out, error);
}
