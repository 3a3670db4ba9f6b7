// The store: built stages by key, kept between runs. An entry is a folder that appears whole, by one rename, and is
// made under a lock on its key, so neither a kill nor a second command can leave half of one.
#pragma once
#include "base/map.h"
#include "base/text.h"

struct store {
    const char *root;
    int locks;
};

struct stored_file {
    const char *name;
    const char *path;
    const char *content;  // the hash of its bytes
    const char *identity; // equal for files that serve alike, such as cubins that differ only in a note
};

struct entry {
    const char *key;
    VEC(struct stored_file) files;
};

// The file of an entry that holds what its program printed.
#define STORE_LOG ".log"

const char *store_default_root(struct arena *arena);
// While a store is open, no other command trims it.
bool store_open(struct arena *arena, const char *root, struct store *store, struct error *error);
void store_close(struct store *store);
bool store_get(struct arena *arena, const struct store *store, const char *key, struct entry *entry);
// NULL if the entry has no such file.
const struct stored_file *entry_file(const struct entry *entry, const char *name);
bool stored_file_intact(const struct stored_file *file);
void store_drop(const struct store *store, const char *key);

// False if another process holds the key and `wait` is not set, or on an interrupt.
bool store_lock(const struct store *store, const char *key, bool wait);
void store_unlock(const struct store *store, const char *key);
// An empty folder for the holder of a key's lock to work in. Its path depends on the key alone.
bool store_begin(struct arena *arena, const struct store *store, const char *key, const char **work,
                 struct error *error);
// Keeps the named files of a work folder, and removes the rest. With no `key`, their content makes one.
bool store_commit(struct arena *arena, const struct store *store, const char *key, const char *work, strings names,
                  struct entry *entry, struct error *error);
// Removes the entries that were used longest ago until the rest fits, sparing the folders that are keys of `keep`.
void store_trim(const struct store *store, double most_bytes, const struct map *keep);
