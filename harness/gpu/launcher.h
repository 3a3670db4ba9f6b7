// Launches one kernel of a cubin through the CUDA driver. It needs only the C library, so the same code serves in
// flagmatrix and in a ticket. A launch is a text of these lines, and a block of memory:
//
//     grid X Y Z, block X Y Z, cluster X Y Z, shared BYTES, cooperative 1
//     value HEX                      the bytes of the next parameter
//     buffer NAME - ...              the next parameter points to it, wherever it is allocated
//     device|host NAME ADDRESS ...   memory at the address that it had in the program; these come first, in order
//     variable NAME SYMBOL ...       a __device__ or __constant__ variable
//
// The last three go on with BYTES in|out OFFSET STORED. Such a buffer starts with that part of the block and then
// zeros; a part of up to 8 bytes is repeated until it is full. What lies round it is a guard band. Other lines are
// passed over.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// As cuda.h has them.
enum { CUDA_NOT_FOUND = 500, CUDA_L2_BYTES = 38, CUDA_MAX_DYNAMIC_SHARED = 8, CUDA_NON_PORTABLE_CLUSTER = 14 };
enum { CUDA_COOPERATIVE = 2, CUDA_CLUSTER = 4, CUDA_PINNED = 1, CUDA_ON_DEVICE = 1, CUDA_ON_HOST = 3, CUDA_RW = 3 };
struct cuda_attribute {
    uint64_t id;
    unsigned value[16];
};
struct cuda_launch {
    unsigned grid[3], block[3], shared;
    void *stream;
    struct cuda_attribute *attributes;
    unsigned attribute_count;
};
struct cuda_memory {
    int type, handle_types, place, device;
    uint64_t unused[2];
};
int cuInit(unsigned flags);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxSetCurrent(void *context);
int cuStreamSynchronize(void *stream);
int cuDeviceGetAttribute(int *value, int attribute, int device);
int cuMemAlloc_v2(uint64_t *address, size_t size);
int cuMemFree_v2(uint64_t address);
int cuMemAllocHost_v2(void **memory, size_t size);
int cuMemFreeHost(void *memory);
int cuMemAddressReserve(uint64_t *address, size_t size, size_t alignment, uint64_t wanted, uint64_t flags);
int cuMemAddressFree(uint64_t address, size_t size);
int cuMemCreate(uint64_t *handle, size_t size, const struct cuda_memory *memory, uint64_t flags);
int cuMemMap(uint64_t address, size_t size, size_t offset, uint64_t handle, uint64_t flags);
int cuMemUnmap(uint64_t address, size_t size);
int cuMemRelease(uint64_t handle);
int cuMemSetAccess(uint64_t address, size_t size, const int *place_device_flags, size_t count);
int cuMemsetD8_v2(uint64_t to, unsigned char byte, size_t size);
int cuMemcpyAsync(uint64_t to, uint64_t from, size_t size, void *stream);
int cuModuleLoad(void **module, const char *path);
int cuModuleUnload(void *module);
int cuModuleGetFunction(void **function, void *module, const char *name);
int cuModuleGetGlobal_v2(uint64_t *address, size_t *size, void *module, const char *name);
int cuFuncSetAttribute(void *function, int attribute, int value);
int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **arguments, void **extra);
int cuLaunchKernelEx(const struct cuda_launch *launch, void *function, void **arguments, void **extra);
int cuEventCreate(void **event, unsigned flags);
int cuEventRecord(void *event, void *stream);
int cuEventElapsedTime(float *ms, void *start, void *end);

struct launcher_buffer {
    enum { LAUNCHER_ANYWHERE, LAUNCHER_DEVICE, LAUNCHER_HOST, LAUNCHER_VARIABLE } kind;
    const char *name, *symbol;
    uint64_t address;
    size_t bytes, offset, stored, before, after; // the last two are the sizes of its guard bands
    bool output;
    uint64_t initial;    // what it and its guard bands are reset to before each launch
    unsigned char *host; // they and it, as launcher_fetch found them
};

// Each process has its libraries and the driver's own memory at other addresses, which may be recorded ones. So a
// recording is given up only after this many.
enum { LAUNCHER_PROCESSES = 5 };

// Start one zeroed.
struct launcher {
    void *driver, *function, *module, *kernel, *events[2], **arguments;
    struct cuda_launch launch;
    struct cuda_attribute attributes[2];
    struct launcher_buffer *buffers;
    size_t buffer_count, placed_count; // those with an address of their own come first
    uint64_t flush_buffer;
    const char *failure; // the driver's call that failed; or with no code, what else went wrong
    int failure_code;
};

// The launcher keeps pointers into `description`, and writes to it.
bool launcher_open(struct launcher *launcher, char *description, const char *memory, size_t size);
// For a process that serves one launch: if a recorded address was taken, starts the program again in its place.
void launcher_restart(const struct launcher *launcher, char *const *argv);
bool launcher_load(struct launcher *launcher, const char *cubin, const char *kernel);
// Resets the memory, launches and waits. With `cold`, the L2 cache is emptied first.
bool launcher_launch(struct launcher *launcher, bool cold, float *ms);
// Reads back the outputs and all guard bands.
bool launcher_fetch(struct launcher *launcher);
// Whether the kernel wrote into a buffer's guard bands, and at which byte from the buffer's start.
bool launcher_overran(const struct launcher_buffer *buffer, long *byte);
void launcher_close(struct launcher *launcher);
