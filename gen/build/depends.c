#include "gen/build/depends.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"

#include <ctype.h>
#include <stdlib.h>

strings depends_read(struct arena *arena, const char *path)
{
    strings files = {0};
    struct map seen = {.arena = arena};
    struct buffer word = {.arena = arena};
    for (const char *at = file_text(arena, path); at; at = *at ? at + 1 : NULL) {
        bool escape = (*at == '\\' && (at[1] == ' ' || at[1] == '#')) || text_starts(at, "$$");
        if (escape || (*at && !isspace((unsigned char)*at))) {
            at += escape;
            buffer_char(&word, *at);
            continue;
        }
        char *file = text_slice(arena, word.at, word.size);
        word.size = 0;
        if (*file == '/' && !map_get(&seen, file) && file_is_regular(file)) {
            map_put(&seen, file, file);
            // Ninja shortens "a/../b" by its spelling alone, which is wrong where a is a link.
            vec_push(arena, &files, strstr(file, "/../") ? path_real(arena, file) : file);
        }
    }
    return files;
}

bool depends_write(struct arena *arena, const char *path, const char *target, strings files, struct error *error)
{
    struct buffer out = {.arena = arena};
    buffer_printf(&out, "%s:", target);
    for (size_t i = 0; i < files.count; i++) {
        buffer_add(&out, " \\\n ");
        for (const char *at = files.at[i]; *at; at++) {
            buffer_add(&out, *at == '$' ? "$" : strchr(" #:", *at) ? "\\" : "");
            buffer_char(&out, *at);
        }
    }
    buffer_char(&out, '\n');
    return file_write(path, buffer_bytes(&out), error);
}

// The values of an option like -L, whether written -Ldir, -L dir, or inside -Wl,...
static strings values_of(struct arena *arena, strings words, const char *option)
{
    strings values = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *value = text_after(words.at[i], option);
        if (value && !*value && i + 1 < words.count)
            value = words.at[++i];
        if (value)
            vec_push(arena, &values, value + (*value == '='));
    }
    return values;
}

strings depends_of_command(struct arena *arena, strings arguments)
{
    strings words = {0};
    for (size_t i = 1; i < arguments.count; i++)
        // The front ends are told the source's name, but read only its preprocessed text.
        if (!text_starts(arguments.at[i - 1], "--orig_src_") && !text_starts(arguments.at[i], "--ident="))
            strings_extend(arena, &words, text_split(arena, arguments.at[i], ","));
    strings candidates = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *path = strchr(words.at[i], '/');
        if (path && (path == words.at[i] || strchr("=@T", path[-1])))
            vec_push(arena, &candidates, path);
    }
    strings libraries = values_of(arena, words, "-l");
    strings folders = values_of(arena, words, "-L");
    const char *library_path = getenv("LIBRARY_PATH");
    strings_extend(arena, &folders, text_split(arena, library_path ? library_path : "", ":"));
    strings_extend(arena, &folders, text_words(arena, "/usr/local/lib /usr/lib /usr/lib64 /usr/lib/x86_64-linux-gnu"));
    for (size_t l = 0; l < libraries.count; l++) {
        for (size_t f = 0; f < folders.count; f++) {
            const char *name = libraries.at[l];
            const char *stem =
                text_format(arena, *name == ':' ? "%s/%s" : "%s/lib%s", folders.at[f], name + (*name == ':'));
            strings_extend(arena, &candidates,
                           STRINGS(arena, stem, text_format(arena, "%s.so", stem), text_format(arena, "%s.a", stem)));
        }
    }
    strings files = {0};
    for (size_t i = 0; i < candidates.count; i++)
        if (*candidates.at[i] == '/' && file_is_regular(candidates.at[i]))
            strings_add_once(arena, &files, path_real(arena, candidates.at[i]));
    return files;
}
