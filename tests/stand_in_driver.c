// A libcuda.so.1 on host memory, for testing kernel cases without a GPU. Whatever kernel is launched, it acts out
// `twice` of programs/kernels.cu, in the mode that the cubin names.
//
// STAND_IN_GPUS has a letter for each GPU, which is its model; by default there is one, "A". While the file whose name
// is STAND_IN_DEAD and a GPU's number exists, no context can be made on that GPU. A kernel that hangs creates it. It
// serves as NVML too, and says that STAND_IN_USERS processes use each GPU.
// With STAND_IN_MIG the GPUs are MIG slices of one board.
// With STAND_IN_EXCLUSIVE, which names a file, only one process at a time gets a context.
// For each byte of the file STAND_IN_TAKEN, it refuses one address that is asked for, and takes the byte away.
// With STAND_IN_NO_CUPTI the probe cannot subscribe to its calls.
// With STAND_IN_KNOWS_POINTERS it says that every address is allocated, and otherwise that none is.
// With STAND_IN_WIDE the kernel's third parameter has 8 bytes.
// STAND_IN_CUDA is its CUDA version, like 12040; by default it is newer than any toolkit.
#include "harness/gpu/driver.h"
#include "harness/gpu/launcher.h"
#include "harness/run/inject/cupti_abi.h"
#include "tests/stand_in.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, UNAVAILABLE = 46, NO_FILE = 301, ILLEGAL_ADDRESS = 700 };
enum { MAX_CUBIN_BYTES = 1 << 22, MAX_MODE_BYTES = 64, MAX_THREADS = 1024, MAX_GPUS = 10 };

// Those that launcher.h does not declare.
int cuGetErrorName(int code, const char **name);
int cuDriverGetVersion(int *version);
int cuDeviceGetCount(int *count);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetName(char *name, int size, int device);
int cuDeviceGetUuid(unsigned char *uuid, int device);
int cuDeviceGetUuid_v2(unsigned char *uuid, int device);
int cuCtxSynchronize(void);
int cuStreamQuery(void *stream);
int cuMemAllocManaged(device_address *address, size_t size);
int cuMemcpy(device_address to, device_address from, size_t size);
int cuMemcpyDtoH_v2(void *to, device_address from, size_t size);
int cuFuncGetName(const char **name, void *function);
int cuFuncGetModule(void **module, void *function);
int cuFuncGetParamInfo(void *function, size_t index, size_t *offset, size_t *size);

// As on a GPU, a fault lasts as long as the process.
static int fault;

static void *host(device_address address)
{
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

int cuInit(unsigned flags)
{
    stand_in_inject();
    return flags ? INVALID_VALUE : 0;
}

int cuGetErrorName(int code, const char **name)
{
    *name = code == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : NULL;
    return *name ? 0 : INVALID_VALUE;
}

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

int cuDriverGetVersion(int *version)
{
    *version = (int)strtol(setting("STAND_IN_CUDA", "99000"), NULL, 10);
    return 0;
}

// The numbers of the visible GPUs, as digits. The tests hide real GPUs with -1, which does not hide these.
static size_t list_visible(char digits[MAX_GPUS])
{
    const char *chosen = setting("CUDA_VISIBLE_DEVICES", "-1");
    size_t all = strlen(setting("STAND_IN_GPUS", "A"));
    size_t count = 0;
    for (const char *at = *chosen == '-' ? "0,1,2,3,4,5,6,7,8,9" : chosen; *at && count < MAX_GPUS;) {
        // The first byte of a slice's UUID is its number.
        at += strncmp(at, "MIG-0", strlen("MIG-0")) == 0 ? strlen("MIG-0") : 0;
        if (*at >= '0' && (size_t)(*at - '0') < all)
            digits[count++] = *at;
        at += strcspn(at, ",");
        at += *at == ',';
    }
    return count;
}

int cuDeviceGetCount(int *count)
{
    char digits[MAX_GPUS];
    *count = (int)list_visible(digits);
    return 0;
}

int cuDeviceGet(int *device, int ordinal)
{
    char digits[MAX_GPUS] = "";
    if ((size_t)ordinal >= list_visible(digits))
        return INVALID_VALUE;
    *device = digits[ordinal] - '0';
    return 0;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, (size_t)size, "Stand-in %c", setting("STAND_IN_GPUS", "A")[device]);
    return 0;
}

// Each test has a cache folder of its own, and so GPUs of its own, whose locks do not hold up the other tests.
int cuDeviceGetUuid_v2(unsigned char *uuid, int device)
{
    const char *folder = setting("XDG_CACHE_HOME", "");
    memset(uuid, device, DRIVER_UUID_BYTES);
    for (size_t i = 0; folder[i]; i++)
        uuid[1 + i % (DRIVER_UUID_BYTES - 1)] += (unsigned char)folder[i];
    return 0;
}

int cuDeviceGetUuid(unsigned char *uuid, int device)
{
    return cuDeviceGetUuid_v2(uuid, getenv("STAND_IN_MIG") ? MAX_GPUS : device);
}

// NULL if no GPU is to die.
static const char *death_mark(char path[PATH_MAX])
{
    int device = 0;
    cuDeviceGet(&device, 0);
    snprintf(path, PATH_MAX, "%s%d", setting("STAND_IN_DEAD", ""), device);
    return getenv("STAND_IN_DEAD") ? path : NULL;
}

int nvmlInit_v2(void);
int nvmlSystemGetDriverVersion(char *version, unsigned size);
int nvmlDeviceGetHandleByUUID(const char *uuid, void **device);
int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, void *processes);
int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *mhz);

// Their addresses are NVML's handles.
static char board, slice;

int nvmlInit_v2(void)
{
    return !getenv("STAND_IN_USERS");
}

int nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    snprintf(version, size, "0");
    return 0;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **device)
{
    *device = strncmp(uuid, "MIG-", strlen("MIG-")) == 0 ? &slice : &board;
    return *device == &slice && !getenv("STAND_IN_MIG");
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, void *processes)
{
    *count = (unsigned)strtol(setting("STAND_IN_USERS", "0"), NULL, 10);
    return device != (getenv("STAND_IN_MIG") ? &slice : &board) || !processes;
}

int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *mhz)
{
    *mhz = 1000;
    return device != &board || clock != DRIVER_NVML_SM_CLOCK;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    (void)device;
    *value = attribute == DRIVER_ARCH_MAJOR ? 8
             : attribute == CUDA_L2_BYTES   ? 4096
                                            : attribute == DRIVER_COMPUTE_MODE && getenv("STAND_IN_EXCLUSIVE");
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    (void)device;
    const char *dead = death_mark((char[PATH_MAX]){0});
    *context = &fault;
    const char *exclusive = getenv("STAND_IN_EXCLUSIVE");
    if (exclusive && flock(open(exclusive, O_RDONLY | O_CREAT, 0666), LOCK_EX | LOCK_NB) != 0)
        return UNAVAILABLE;
    return dead && access(dead, F_OK) == 0 ? UNAVAILABLE : 0;
}

int cuCtxSetCurrent(void *context)
{
    return context == &fault ? 0 : INVALID_VALUE;
}

int cuCtxSynchronize(void)
{
    return fault;
}

int cuStreamSynchronize(void *stream)
{
    return stream ? INVALID_VALUE : fault;
}

int cuStreamQuery(void *stream)
{
    return cuStreamSynchronize(stream);
}

// Far from the heap and the libraries, so that another process can have the same addresses.
static int allocate(const char *function, device_address *address, size_t size)
{
    enum { ALIGNMENT = 512 };
    static char *next;
    static size_t left;
    if (size > left) {
        left = size + (1 << 20);
        next = mmap(next ? NULL : host((device_address)1 << 45), left, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    size_t taken = size < left - ALIGNMENT && left > ALIGNMENT ? (size / ALIGNMENT + 1) * ALIGNMENT : left;
    int code = next == MAP_FAILED ? OUT_OF_MEMORY : fault;
    *address = (uintptr_t)next;
    next += taken;
    left -= taken;
    return stand_in_tell(function, (uintptr_t[]){(uintptr_t)address, size}, &code);
}

int cuMemAlloc_v2(device_address *address, size_t size)
{
    return allocate(__func__, address, size);
}

int cuMemAllocManaged(device_address *address, size_t size)
{
    return allocate(__func__, address, size);
}

int cuMemFree_v2(device_address address)
{
    return address ? fault : INVALID_VALUE;
}

// After a fault a driver frees nothing: pinned memory stays its own, and is no leak. Until then these addresses are
// kept inverted, so that LeakSanitizer finds what the caller forgets to free.
static uintptr_t *pinned;
static size_t pinned_count;

static void begin_fault(int code)
{
    for (size_t i = 0; !fault && i < pinned_count; i++)
        pinned[i] = ~pinned[i];
    fault = code;
}

int cuMemAllocHost_v2(void **memory, size_t size)
{
    if (fault)
        return fault;
    uintptr_t *longer = realloc(pinned, (pinned_count + 1) * sizeof *pinned);
    if (!longer)
        return OUT_OF_MEMORY;
    pinned = longer;
    *memory = malloc(size);
    pinned[pinned_count++] = ~(uintptr_t)*memory;
    return *memory ? 0 : OUT_OF_MEMORY;
}

int cuMemFreeHost(void *memory)
{
    if (!fault)
        free(memory);
    return fault;
}

int cuMemAddressReserve(uint64_t *address, size_t size, size_t alignment, uint64_t wanted, uint64_t flags)
{
    const char *refusals = getenv("STAND_IN_TAKEN");
    struct stat file;
    bool taken = refusals && stat(refusals, &file) == 0 && file.st_size && truncate(refusals, file.st_size - 1) == 0;
    *address = (uintptr_t)mmap(taken ? NULL : host(wanted), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return alignment || flags ? INVALID_VALUE : fault;
}

int cuMemAddressFree(uint64_t address, size_t size)
{
    return munmap(host(address), size) ? INVALID_VALUE : fault;
}

int cuMemCreate(uint64_t *handle, size_t size, const struct cuda_memory *memory, uint64_t flags)
{
    *handle = size;
    return flags || memory->type != CUDA_PINNED ? INVALID_VALUE : fault;
}

int cuMemMap(uint64_t address, size_t size, size_t offset, uint64_t handle, uint64_t flags)
{
    return offset || flags || handle != size || mprotect(host(address), size, PROT_READ) ? INVALID_VALUE : fault;
}

int cuMemUnmap(uint64_t address, size_t size)
{
    return mprotect(host(address), size, PROT_NONE) ? INVALID_VALUE : fault;
}

int cuMemRelease(uint64_t handle)
{
    return handle ? fault : INVALID_VALUE;
}

int cuMemSetAccess(uint64_t address, size_t size, const int *place_device_flags, size_t count)
{
    bool asked = count == 1 && place_device_flags[2] == CUDA_RW;
    return !asked || mprotect(host(address), size, PROT_READ | PROT_WRITE) ? INVALID_VALUE : fault;
}

int cuMemsetD8_v2(device_address to, unsigned char byte, size_t size)
{
    memset(host(to), byte, size);
    return fault;
}

int cuMemcpy(device_address to, device_address from, size_t size)
{
    memcpy(host(to), host(from), size);
    return fault;
}

int cuMemcpyAsync(uint64_t to, uint64_t from, size_t size, void *stream)
{
    return stream ? INVALID_VALUE : cuMemcpy(to, from, size);
}

int cuMemcpyDtoH_v2(void *to, device_address from, size_t size)
{
    return cuMemcpy((uintptr_t)to, from, size);
}

// As with a real driver, the next module gets the handle of one that was unloaded.
static char *unloaded;
// A process may end with its latest module loaded. LeakSanitizer is to report only an earlier one.
static void *volatile latest;

// A module, and each function of it, is the name of its mode. The mode by_level is `late` unless ptxas had -O0.
int cuModuleLoad(void **module, const char *path)
{
    static const char MARK[] = "stand-in mode: ";
    static char cubin[MAX_CUBIN_BYTES + 1];
    FILE *file = fopen(path, "rb");
    if (!file)
        return NO_FILE;
    size_t size = fread(cubin, 1, MAX_CUBIN_BYTES, file);
    const char *mark = memmem(cubin, size, MARK, strlen(MARK));
    const char *mode = mark ? mark + strlen(MARK) : "";
    fclose(file);
    latest = *module = unloaded ? unloaded : malloc(MAX_MODE_BYTES);
    unloaded = NULL;
    if (!*module)
        return OUT_OF_MEMORY;
    snprintf(*module, MAX_MODE_BYTES, "%s",
             strcmp(mode, "by_level") == 0 && !memmem(cubin, size, "-O 0", strlen("-O 0")) ? "late" : mode);
    return fault;
}

int cuModuleUnload(void *module)
{
    stand_in_tell(__func__, (void *)&module, NULL);
    free(unloaded);
    unloaded = module;
    return stand_in_tell(__func__, (void *)&module, &fault);
}

int cuModuleGetFunction(void **function, void *module, const char *name)
{
    *function = module;
    return *name ? fault : INVALID_VALUE;
}

// All modules share the variable `gain`, and have no other.
int cuModuleGetGlobal_v2(uint64_t *address, size_t *size, void *module, const char *name)
{
    static int gain;
    *address = (uintptr_t)&gain;
    *size = strcmp(name, "gain") == 0 ? sizeof gain : *size;
    return !module ? INVALID_VALUE : strcmp(name, "gain") == 0 ? 0 : CUDA_NOT_FOUND;
}

int cuFuncGetName(const char **name, void *function)
{
    *name = function && strcmp(function, "stranger") == 0 ? "stranger" : "twice";
    return function ? 0 : INVALID_VALUE;
}

int cuFuncGetModule(void **module, void *function)
{
    *module = function;
    return 0;
}

int cuFuncGetParamInfo(void *function, size_t index, size_t *offset, size_t *size)
{
    *offset = index * sizeof(void *);
    *size = index < 2 || getenv("STAND_IN_WIDE") ? sizeof(void *) : sizeof(int);
    return function && index < 3 ? 0 : INVALID_VALUE;
}

int cuFuncSetAttribute(void *function, int attribute, int value)
{
    return function && attribute == CUDA_MAX_DYNAMIC_SHARED && value >= 0 ? fault : INVALID_VALUE;
}

static void hang(void)
{
    const char *dead = death_mark((char[PATH_MAX]){0});
    if (dead)
        close(creat(dead, 0666));
    for (;;)
        pause();
}

static void stand_still(unsigned seconds)
{
    pid_t self = getpid();
    if (!fork()) {
        sleep(seconds);
        _exit(kill(self, SIGCONT));
    }
    raise(SIGSTOP);
}

// In the mode `late`, element 5 is off once it has reached 20; in by_process, by the id of the process.
static int act_out(const char *mode, const unsigned sizes[7], void **arguments)
{
    unsigned block = sizes[3] * sizes[4] * sizes[5];
    if (block > MAX_THREADS)
        return INVALID_VALUE;
    if (strcmp(mode, "hang") == 0)
        hang();
    if (strcmp(mode, "paused") == 0)
        stand_still(2);
    if (strcmp(mode, "fault") == 0)
        begin_fault(ILLEGAL_ADDRESS);
    int *out = host(*(device_address *)arguments[0]);
    const int *in = host(*(device_address *)arguments[1]);
    int count = *(int *)arguments[2];
    for (int i = 0; i < count && (unsigned)i < sizes[0] * sizes[1] * sizes[2] * block; i++) {
        bool off = strcmp(mode, "differs") == 0 || (strcmp(mode, "late") == 0 && in[i] >= 20);
        out[i] = 2 * in[i] + (i == 5) * (strcmp(mode, "by_process") == 0 ? getpid() : off);
    }
    if (strcmp(mode, "overrun") == 0)
        out[count] = 0;
    return 0;
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **arguments, void **extra)
{
    struct abi_launch call = {
        function, {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared}, stream, arguments, extra};
    stand_in_tell(__func__, &call, NULL);
    int code = stream || extra ? INVALID_VALUE : act_out(call.function, call.sizes, arguments);
    return stand_in_tell(__func__, &call, &code);
}

int cuLaunchKernelEx(const struct cuda_launch *launch, void *function, void **arguments, void **extra)
{
    const struct abi_launch_config *config = (const struct abi_launch_config *)launch;
    return extra ? INVALID_VALUE : act_out(function, config->sizes, arguments);
}

int cuEventCreate(void **event, unsigned flags)
{
    *event = &fault;
    return flags ? INVALID_VALUE : fault;
}

int cuEventRecord(void *event, void *stream)
{
    return event && !stream ? 0 : INVALID_VALUE;
}

int cuEventElapsedTime(float *ms, void *start, void *end)
{
    *ms = 0.25F;
    return start && end ? fault : INVALID_VALUE;
}
