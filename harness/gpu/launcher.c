// The one launcher of kernel cases, recorded launches and tickets.
#include "harness/gpu/launcher.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// GUARD_BYTES is a multiple of 256, so that a buffer is aligned as cudaMalloc's is. The driver maps memory by the PAGE,
// and hands out addresses by the RANGE.
enum { GUARD_BYTES = 16 << 10, GUARD_PATTERN = 0xa5, PAGE = 2 << 20, RANGE = 32 << 20, PORTABLE_CLUSTER = 8 };
static const char TAKEN[] = "a recorded address is taken, in each process that was tried";

static bool fail(struct launcher *l, const char *failure, int code)
{
    l->failure = failure;
    l->failure_code = code;
    return false;
}

static bool find(struct launcher *l, const char *name)
{
    l->function = l->driver ? dlsym(l->driver, name) : NULL;
    return l->function || fail(l, "the NVIDIA driver is missing, or too old for this launch", 0);
}

static bool check(struct launcher *l, const char *name, int code)
{
    return !code || fail(l, name, code);
}

#define CALL(name, ...) \
    (find(l, #name) && check(l, #name, (__extension__(__typeof__(&(name))) l->function)(__VA_ARGS__)))

static size_t whole(const struct launcher_buffer *buffer)
{
    return buffer->before + buffer->bytes + buffer->after;
}

static void read_line(struct launcher *l, char *line, size_t *parameters)
{
    char *word[7] = {0};
    uint64_t number[7] = {0};
    size_t count = 0;
    for (char *rest = NULL; count < 7 && (word[count] = strtok_r(count ? NULL : line, " ", &rest)); count++)
        number[count] = strtoull(word[count], NULL, 0);
    if (count == 4 || count == 2) {
        bool cluster = !strcmp(word[0], "cluster");
        unsigned *to = !strcmp(word[0], "grid") ? l->launch.grid : !strcmp(word[0], "block") ? l->launch.block : NULL;
        to = !strcmp(word[0], "shared") && count == 2 ? &l->launch.shared : to;
        if ((cluster || !strcmp(word[0], "cooperative")) && l->launch.attribute_count < 2) {
            l->attributes[l->launch.attribute_count].id = cluster ? CUDA_CLUSTER : CUDA_COOPERATIVE;
            to = l->attributes[l->launch.attribute_count++].value;
        }
        for (size_t i = 1; i < count && to; i++)
            to[i - 1] = (unsigned)number[i];
    }
    if (count == 2 && !strcmp(word[0], "value")) {
        l->arguments[(*parameters)++] = word[1];
        for (size_t i = 0, size = strlen(word[1]) / 2; i < size; i++)
            word[1][i] = (char)strtoul((char[]){word[1][2 * i], word[1][2 * i + 1], 0}, NULL, 16);
    }
    static const char *const KINDS[] = {"buffer", "device", "host", "variable"};
    for (unsigned kind = 0; kind <= LAUNCHER_VARIABLE && count == 7; kind++) {
        if (strcmp(word[0], KINDS[kind]) != 0)
            continue;
        struct launcher_buffer *buffer = &l->buffers[l->buffer_count++];
        *buffer = (struct launcher_buffer){kind, word[1], word[2], 0, number[3], number[5], number[6]};
        buffer->output = !strcmp(word[4], "out");
        if (kind == LAUNCHER_ANYWHERE) {
            buffer->before = buffer->after = GUARD_BYTES;
            l->arguments[(*parameters)++] = &buffer->address;
        } else if (kind != LAUNCHER_VARIABLE) {
            buffer->address = number[2];
            l->placed_count++;
        }
    }
}

// The placed buffers from `first` up to `last` share pieces of address space of one size, from `start` on.
struct span {
    size_t first, last;
    uint64_t start, size;
};

static bool next_span(const struct launcher *l, uint64_t unit, struct span *span)
{
    *span = (struct span){span->last, span->last};
    for (; l->buffers && span->last < l->placed_count; span->last++) {
        const struct launcher_buffer *buffer = &l->buffers[span->last];
        span->start = span->size ? span->start : buffer->address / unit * unit;
        if (span->size && buffer->address >= span->start + span->size)
            break;
        span->size = (buffer->address + buffer->bytes - span->start + unit - 1) / unit * unit;
    }
    return span->size > 0;
}

// The driver grants an address only as a whole RANGE that was free when it started. A context takes some for itself.
static bool start_driver(struct launcher *l)
{
    void *context = NULL;
    l->driver = dlopen("libcuda.so.1", RTLD_NOW);
    bool ok = CALL(cuInit, 0);
    for (struct span span = {0}; ok && next_span(l, RANGE, &span);) {
        uint64_t got = 0;
        ok = CALL(cuMemAddressReserve, &got, span.size, 0, span.start, 0) && (got == span.start || fail(l, TAKEN, 0));
    }
    return ok && CALL(cuDevicePrimaryCtxRetain, &context, 0) && CALL(cuCtxSetCurrent, context) &&
           (l->events[0] || (CALL(cuEventCreate, &l->events[0], 0) && CALL(cuEventCreate, &l->events[1], 0)));
}

// Pointers inside parameters and buffers stay valid, since each buffer lies where it did.
static bool map_pages(struct launcher *l)
{
    for (struct span span = {0}; next_span(l, PAGE, &span);) {
        struct launcher_buffer *first = &l->buffers[span.first];
        struct cuda_memory memory = {CUDA_PINNED, 0, first->kind == LAUNCHER_HOST ? CUDA_ON_HOST : CUDA_ON_DEVICE};
        uint64_t handle = 0;
        if (!CALL(cuMemCreate, &handle, span.size, &memory, 0) ||
            !CALL(cuMemMap, span.start, span.size, 0, handle, 0) || !CALL(cuMemRelease, handle) ||
            !CALL(cuMemSetAccess, span.start, span.size, (int[]){CUDA_ON_DEVICE, 0, CUDA_RW}, 1))
            return false;
        first->before = first->address - span.start;
        for (struct launcher_buffer *b = first; b < l->buffers + span.last; b++)
            b->after = (b + 1 < l->buffers + span.last ? b[1].address : span.start + span.size) - b->address - b->bytes;
    }
    return true;
}

static bool fill(struct launcher *l, struct launcher_buffer *buffer, const char *stored)
{
    if (!CALL(cuMemAlloc_v2, &buffer->initial, whole(buffer)) ||
        !CALL(cuMemAllocHost_v2, (void **)&buffer->host, whole(buffer)) ||
        (buffer->kind == LAUNCHER_ANYWHERE && !CALL(cuMemAlloc_v2, &buffer->address, whole(buffer))))
        return false;
    buffer->address += buffer->kind == LAUNCHER_ANYWHERE ? buffer->before : 0;
    memset(buffer->host, GUARD_PATTERN, whole(buffer));
    memset(buffer->host + buffer->before, 0, buffer->bytes);
    size_t end = buffer->stored <= sizeof(uint64_t) || buffer->stored > buffer->bytes ? buffer->bytes : buffer->stored;
    for (size_t at = 0; buffer->stored && at + buffer->stored <= end; at += buffer->stored)
        memcpy(buffer->host + buffer->before + at, stored, buffer->stored);
    return CALL(cuMemcpyAsync, buffer->initial, (uintptr_t)buffer->host, whole(buffer), NULL);
}

bool launcher_open(struct launcher *l, char *description, const char *memory, size_t size)
{
    size_t lines = 2;
    for (const char *at = description; *at; at++)
        lines += *at == '\n';
    l->launch = (struct cuda_launch){.attributes = l->attributes};
    l->arguments = (void **)calloc(lines, sizeof *l->arguments);
    l->buffers = calloc(lines, sizeof *l->buffers);
    if (!l->arguments || !l->buffers)
        return fail(l, "there is too little memory", 0);
    size_t parameters = 0;
    for (char *rest = NULL, *line = NULL; (line = strtok_r(line ? NULL : description, "\n", &rest));)
        read_line(l, line, &parameters);
    if (!start_driver(l) || !map_pages(l))
        return false;
    for (struct launcher_buffer *b = l->buffers; b < l->buffers + l->buffer_count; b++) {
        if (b->offset > size || b->stored > size - b->offset)
            return fail(l, "the launch's memory is cut short", 0);
        if (!fill(l, b, memory + b->offset))
            return false;
    }
    return CALL(cuStreamSynchronize, NULL);
}

void launcher_restart(const struct launcher *l, char *const *argv)
{
    const char *earlier = getenv("LAUNCHER_PROCESS");
    char number[] = {(char)((earlier ? *earlier : '1') + 1), 0};
    if (l->failure == TAKEN && *number <= '0' + LAUNCHER_PROCESSES && !setenv("LAUNCHER_PROCESS", number, 1))
        execv("/proc/self/exe", argv);
}

bool launcher_load(struct launcher *l, const char *cubin, const char *kernel)
{
    void *earlier = l->module;
    l->module = NULL;
    if ((earlier && !CALL(cuModuleUnload, earlier)) || !CALL(cuModuleLoad, &l->module, cubin) ||
        !CALL(cuModuleGetFunction, &l->kernel, l->module, kernel))
        return false;
    for (struct launcher_buffer *b = l->buffers; b < l->buffers + l->buffer_count; b++) {
        size_t size = b->bytes;
        // A build may do without a variable.
        if (b->kind == LAUNCHER_VARIABLE && !CALL(cuModuleGetGlobal_v2, &b->address, &size, l->module, b->symbol)) {
            if (l->failure_code != CUDA_NOT_FOUND)
                return false;
            b->address = 0;
        }
        if (size != b->bytes)
            return fail(l, "a variable has another size than the recorded one", 0);
    }
    for (const struct cuda_attribute *a = l->attributes; a < l->attributes + l->launch.attribute_count; a++)
        if (a->id == CUDA_CLUSTER && a->value[0] * a->value[1] * a->value[2] > PORTABLE_CLUSTER &&
            !CALL(cuFuncSetAttribute, l->kernel, CUDA_NON_PORTABLE_CLUSTER, 1))
            return false;
    // Static shared memory counts toward the 48 KB that need no asking, so any dynamic amount is asked for.
    return !l->launch.shared || CALL(cuFuncSetAttribute, l->kernel, CUDA_MAX_DYNAMIC_SHARED, (int)l->launch.shared);
}

// Writing twice the cache's size evicts the buffers. The launch is queued meanwhile, so no host time is measured.
static bool empty_cache(struct launcher *l)
{
    int size = 0;
    return CALL(cuDeviceGetAttribute, &size, CUDA_L2_BYTES, 0) &&
           (l->flush_buffer || CALL(cuMemAlloc_v2, &l->flush_buffer, 2 * (size_t)size + 1)) &&
           CALL(cuMemsetD8_v2, l->flush_buffer, 0, 2 * (size_t)size + 1);
}

bool launcher_launch(struct launcher *l, bool cold, float *ms)
{
    for (const struct launcher_buffer *b = l->buffers; b < l->buffers + l->buffer_count; b++)
        if (b->address && !CALL(cuMemcpyAsync, b->address - b->before, b->initial, whole(b), NULL))
            return false;
    const struct cuda_launch *c = &l->launch;
    return (!cold || empty_cache(l)) && CALL(cuEventRecord, l->events[0], NULL) &&
           (c->attribute_count ? CALL(cuLaunchKernelEx, c, l->kernel, l->arguments, NULL)
                               : CALL(cuLaunchKernel, l->kernel, c->grid[0], c->grid[1], c->grid[2], c->block[0],
                                      c->block[1], c->block[2], c->shared, NULL, l->arguments, NULL)) &&
           CALL(cuEventRecord, l->events[1], NULL) && CALL(cuStreamSynchronize, NULL) &&
           CALL(cuEventElapsedTime, ms, l->events[0], l->events[1]);
}

bool launcher_fetch(struct launcher *l)
{
    for (const struct launcher_buffer *b = l->buffers; b < l->buffers + l->buffer_count; b++) {
        uint64_t from = b->address ? b->address - b->before : b->initial;
        size_t end = b->before + b->bytes;
        if (!CALL(cuMemcpyAsync, (uintptr_t)b->host, from, b->output ? whole(b) : b->before, NULL) ||
            (!b->output && !CALL(cuMemcpyAsync, (uintptr_t)b->host + end, from + end, b->after, NULL)))
            return false;
    }
    return CALL(cuStreamSynchronize, NULL);
}

bool launcher_overran(const struct launcher_buffer *buffer, long *byte)
{
    for (int behind = 0; behind < 2; behind++) {
        const unsigned char *at = buffer->host + (behind ? buffer->before + buffer->bytes : 0);
        size_t size = behind ? buffer->after : buffer->before;
        if (!size || (*at == GUARD_PATTERN && !memcmp(at, at + 1, size - 1)))
            continue;
        while (*at == GUARD_PATTERN)
            at++;
        *byte = at - (buffer->host + buffer->before);
        return true;
    }
    return false;
}

void launcher_close(struct launcher *l)
{
    for (const struct launcher_buffer *b = l->buffers; b && b < l->buffers + l->buffer_count; b++)
        (void)(CALL(cuMemFree_v2, b->initial) && CALL(cuMemFreeHost, b->host) && b->kind == LAUNCHER_ANYWHERE &&
               CALL(cuMemFree_v2, b->address - b->before));
    for (struct span span = {0}; next_span(l, PAGE, &span);)
        (void)CALL(cuMemUnmap, span.start, span.size);
    for (struct span span = {0}; next_span(l, RANGE, &span);)
        (void)CALL(cuMemAddressFree, span.start, span.size);
    free(l->buffers);
    free((void *)l->arguments);
    l->buffers = NULL;
    l->arguments = NULL;
    l->buffer_count = l->placed_count = 0;
}
