// Follows the driver's calls that allocate and free memory, for the recorder.
#include "harness/run/inject/record.h"

#include <stdlib.h>
#include <string.h>

static struct allocation *allocations;
static size_t count;
static size_t capacity;
static size_t next_serial;
static _Thread_local size_t serial_at_entry; // of this thread's call

// How many start at the address or below it.
static size_t count_up_to(uint64_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (allocations[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Forgets those that overlap a range and were made before `serial`.
static void forget(uint64_t address, size_t size, size_t serial)
{
    for (size_t at = count_up_to(address + size - 1);
         at && allocations[at - 1].address + allocations[at - 1].size > address; at--)
        if (allocations[at - 1].serial < serial)
            memmove(allocations + at - 1, allocations + at, (count-- - at) * sizeof *allocations);
}

// The memory of other contexts, and of pools, outlives a context. The driver knows what is left.
static void forget_released(void)
{
    size_t kept = 0;
    unsigned type = 0;
    for (size_t i = 0; i < count; i++)
        if (driver.cuPointerGetAttribute(&type, ABI_POINTER_TYPE, allocations[i].address) == 0)
            allocations[kept++] = allocations[i];
    count = kept;
}

static void add(struct allocation allocation)
{
    if (count == capacity) {
        capacity = 2 * capacity + 64;
        allocations = realloc(allocations, capacity * sizeof *allocations); // NOLINT(bugprone-suspicious-realloc-usage)
        if (!allocations)
            abort();
    }
    allocation.serial = next_serial++;
    forget(allocation.address, allocation.size, allocation.serial);
    size_t at = count_up_to(allocation.address);
    memmove(allocations + at + 1, allocations + at, (count++ - at) * sizeof *allocations);
    allocations[at] = allocation;
}

// The value that a call has stored through one of its parameters.
static uint64_t result_of(const struct abi_call *call, size_t index)
{
    return *((const uint64_t *const *)call->parameters)[index];
}

void allocations_enter_call(void)
{
    serial_at_entry = next_serial;
}

// Before a call that frees an address has returned, another thread may have got that address.
void allocations_watch(const struct abi_call *call)
{
    struct allocation made = {0};
    if (call_is(call, "cuMemAlloc") || call_is(call, "cuMemAllocAsync") || call_is(call, "cuMemAllocFromPoolAsync"))
        made = (struct allocation){result_of(call, 0), call_parameter(call, 1), MEMORY_DEVICE};
    else if (call_is(call, "cuMemAllocPitch"))
        made = (struct allocation){result_of(call, 0), result_of(call, 1) * call_parameter(call, 3), MEMORY_DEVICE};
    else if (call_is(call, "cuMemMap"))
        made = (struct allocation){call_parameter(call, 0), call_parameter(call, 1), MEMORY_DEVICE};
    else if (call_is(call, "cuMemAllocHost") || call_is(call, "cuMemHostAlloc"))
        made = (struct allocation){result_of(call, 0), call_parameter(call, 1), MEMORY_HOST};
    else if (call_is(call, "cuMemHostRegister"))
        made = (struct allocation){call_parameter(call, 0), call_parameter(call, 1), MEMORY_HOST};
    else if (call_is(call, "cuMemAllocManaged"))
        made = (struct allocation){result_of(call, 0), call_parameter(call, 1), MEMORY_MANAGED};
    else if (call_is(call, "cuMemFree") || call_is(call, "cuMemFreeAsync") || call_is(call, "cuMemFreeHost") ||
             call_is(call, "cuMemHostUnregister"))
        forget(call_parameter(call, 0), 1, serial_at_entry);
    else if (call_is(call, "cuMemUnmap"))
        forget(call_parameter(call, 0), call_parameter(call, 1), serial_at_entry);
    else if (call_ends_context(call))
        forget_released();
    if (made.address && made.size)
        add(made);
}

const struct allocation *allocations_all(size_t *all)
{
    *all = count;
    return allocations;
}

const struct allocation *allocations_find(uint64_t address)
{
    size_t at = count && address >= allocations->address ? count_up_to(address) : 0;
    return at && address - allocations[at - 1].address <= allocations[at - 1].size ? &allocations[at - 1] : NULL;
}
