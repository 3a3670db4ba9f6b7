// File names.
#pragma once
#include "base/text.h"

// `name` itself if it is absolute. "." and doubled slashes are dropped; ".." stays, since links may lie on the way.
const char *path_join(struct arena *arena, const char *folder, const char *name);
const char *path_absolute(struct arena *arena, const char *path);
// With links and ".." resolved, where the file exists; otherwise just absolute.
const char *path_real(struct arena *arena, const char *path);
const char *path_folder(struct arena *arena, const char *path);
const char *path_name(const char *path);
const char *path_stem(struct arena *arena, const char *path);
// Whether a path is relative and has no "..", so that it stays below the folder that it starts from.
bool path_stays_inside(const char *path);
// The absolute path of a program in the colon-separated `search` (PATH if NULL), or NULL.
const char *path_find_program(struct arena *arena, const char *name, const char *search);
const char *path_of_self(struct arena *arena);
