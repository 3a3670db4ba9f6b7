// A .tar.gz of plain files, whose headers say nothing of who made it.
#pragma once
#include "base/text.h"

struct archive_member {
    const char *name; // relative; its folders need no members of their own
    struct bytes data;
    bool executable;
};

typedef VEC(struct archive_member) archive;

// Puts the members into one top folder. `time` is that of every file, in seconds since 1970.
bool archive_write(const char *path, const char *top, archive members, double time, struct error *error);
