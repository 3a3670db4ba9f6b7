#include "gen/build/originals.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "gen/toolkit.h"

// Only a library is ever larger, and no ticket would take it.
static const size_t MOST_BYTES = (size_t)32 << 20;

static bool is_own(struct arena *arena, const char *toolkit, const char *path)
{
    static const char *const SYSTEM[] = {"/usr/include/",   "/usr/lib",        "/usr/bin/",
                                         "/lib/",           "/lib64/",         "/usr/local/include/",
                                         "/usr/local/lib/", "/usr/local/cuda/"};
    for (size_t i = 0; i < COUNT_OF(SYSTEM); i++)
        if (text_starts(path, SYSTEM[i]))
            return false;
    return !*toolkit || !(text_starts(path, toolkit) || text_starts(path_real(arena, path), toolkit));
}

// "" for an nvcc that a distribution has put among the system's files.
static const char *toolkit_folder(struct arena *arena, const char *root)
{
    bool own_folder = file_is_folder(path_join(arena, root, "nvvm")) && !text_among(root, "/ /usr /usr/local");
    return own_folder ? text_format(arena, "%s/", root) : "";
}

bool originals_is_own(struct arena *arena, const char *nvcc, const char *path)
{
    return is_own(arena, toolkit_folder(arena, toolkit_root(arena, nvcc)), path);
}

const char *originals_copy(struct arena *arena, const char *stamps, const char *original)
{
    const char *sign = strrchr(original, '=');
    return text_format(arena, "%s/originals/%s", path_folder(arena, stamps), sign ? sign + 1 : "");
}

const char *originals_path(struct arena *arena, const char *original)
{
    const char *sign = strrchr(original, '=');
    return text_slice(arena, original, sign ? (size_t)(sign - original) : 0);
}

bool originals_keep(struct arena *arena, const struct job *job, strings reads, strings *originals, struct error *error)
{
    const char *toolkit = toolkit_folder(arena, job->root);
    for (size_t i = 0; i < reads.count && job->stamps; i++) {
        struct bytes data;
        struct error ignored;
        if (!is_own(arena, toolkit, reads.at[i]) || file_size(reads.at[i]) > MOST_BYTES ||
            !file_read(arena, reads.at[i], &data, &ignored))
            continue;
        const char *original = text_format(arena, "%s=%s", reads.at[i], hash_of(arena, data));
        if (!file_update(originals_copy(arena, job->stamps, original), data, error))
            return false;
        strings_add_once(arena, originals, original);
    }
    return true;
}
