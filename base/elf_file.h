// The sections and symbols of a 64-bit ELF file, read through libelf.
#pragma once
#include "base/text.h"

#include <elf.h>

struct elf_section {
    const char *name;
    Elf64_Shdr header;
    struct bytes data;
};

struct elf_symbol {
    const char *name;
    Elf64_Sym entry;
};

struct elf_file {
    struct bytes image; // a copy of the whole file, into which the sections point
    Elf64_Ehdr header;
    VEC(struct elf_section) sections; // by their number in the file
    VEC(struct elf_symbol) symbols;
};

// False if the file is absent or is no such ELF file.
bool elf_file_read(struct arena *arena, const char *path, struct elf_file *file);
// NULL if there is none.
const struct elf_section *elf_file_section(const struct elf_file *file, const char *name);
