// Makes one case's ticket in memory, for `flagmatrix ticket`: that of its launches, or by the steps of parts.h that of
// the whole program.
#include "harness/report/ticket/ticket.h"

#include "base/path.h"
#include "harness/report/text/escape.h"
#include "harness/report/ticket/launch_ticket.h"
#include "harness/report/ticket/parts.h"

static bool is_worth_filing(const struct finding_row *finding, bool side_notes)
{
    return (side_notes || !finding->minor) && finding_kind_info(finding->kind)->repro != REPRO_NOT_A_FAULT;
}

bool ticket_is_due(const struct recorded_case *test, bool side_notes)
{
    for (size_t row = 0; row < test->findings.count; row++)
        if (is_worth_filing(test->findings.at[row], side_notes))
            return true;
    return false;
}

static void make_whole(struct ticket *ticket)
{
    struct arena *arena = ticket->arena;
    ticket_place_files(ticket, NULL);
    // These come first in the archive, and are written last.
    vec_push(arena, &ticket->members, (struct archive_member){"ticket.md"});
    for (size_t i = 0; i < ticket->plans.count; i++)
        vec_push(arena, &ticket->members, (struct archive_member){script_name(arena, i), .executable = true});
    contents_add_sources(ticket);
    struct error error;
    bool launches = !case_is_kernel(&ticket->facts) || *ticket->facts.replay || contents_add_parameters(ticket, &error);
    const char *obstacle =
        launches ? NULL : escape_line(arena, scrub_text(&ticket->scrubber, error.text), ERROR_TEXT_BYTES);
    if (ticket->facts.run.count)
        obstacle = "it shows under the case's own command or test, which a ticket does not carry; give flagmatrix the "
                   "program alone, with its arguments";
    if (*ticket->facts.replay)
        obstacle = "it was seen in a replayed launch, which is left out: it was not explained, or its data holds a "
                   "credential or a path of yours; run the case without --no-explain, or without replay";
    for (struct repro_plan *plan = ticket->plans.at; plan < ticket->plans.at + ticket->plans.count; plan++)
        repro_plan_complete(ticket, plan,
                            *ticket->facts.replay && plan->has_launch
                                ? "the variants ran one replayed launch and not the whole program; that launch has a "
                                  "folder and a script of its own in this ticket"
                                : obstacle);
    contents_add_results(ticket);

    for (size_t i = 0; i < ticket->plans.count; i++)
        ticket->members.at[1 + i].data = script_write(ticket, &ticket->plans.at[i]);
    ticket->members.at[0].data = ticket_md_write(ticket);
}

static void add_launch(struct ticket *ticket, const struct ticket *launch, size_t index, bool at_top)
{
    struct arena *arena = ticket->arena;
    const char *folder = at_top ? "" : text_format(arena, LAUNCH_TICKET_FOLDER "%zu/", index + 1);
    for (size_t i = 0; i < launch->members.count; i++) {
        struct archive_member member = launch->members.at[i];
        member.name = text_format(arena, "%s%s", folder, member.name);
        vec_push(arena, &ticket->members, member);
    }
    for (size_t i = 0; i < launch->warnings.count; i++)
        vec_push(arena, &ticket->warnings, text_format(arena, "%s%s", folder, launch->warnings.at[i]));
}

void ticket_make(struct arena *arena, const struct record *record, const struct recorded_case *test, bool whole_program,
                 struct ticket *ticket)
{
    ticket_start(arena, record, test, ticket);
    bool side_notes = !ticket_is_due(test, false);
    for (size_t row = 0; row < test->findings.count; row++)
        if (is_worth_filing(test->findings.at[row], side_notes))
            vec_push(arena, &ticket->plans, repro_plan_start(ticket, test->findings.at[row]));
    size_t count = ticket->plans.count;
    struct launch_ticket *launches = ARENA_NEW(arena, struct launch_ticket, count);
    // The first comes last, since its script leads to the others only if it is at the top.
    for (size_t i = count; i-- > 0;) {
        struct repro_plan *plan = &ticket->plans.at[i];
        plan->has_launch =
            launch_ticket_make(arena, record, test, plan->finding, i || whole_program ? 0 : count - 1, &launches[i]);
        whole_program |= !plan->has_launch;
        plan->where = plan->has_launch ? launches[i].ticket.plans.at->where : "";
    }
    if (whole_program)
        make_whole(ticket);
    for (size_t i = 0; i < count; i++)
        if (ticket->plans.at[i].has_launch)
            add_launch(ticket, &launches[i].ticket, i, !i && !whole_program);
}
