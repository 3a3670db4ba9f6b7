#include "harness/run/worker_main.h"

#include "base/file.h"
#include "harness/run/worker.h"
#include "harness/run/worker_launch.h"

#include <dlfcn.h>
#include <stdio.h>

// NVML, which is only ever asked: nothing here changes the GPU's settings.
struct sensors {
    void *device; // NULL where NVML is missing
    int (*clock)(void *, int, unsigned *);
    int (*throttle)(void *, unsigned long long *);
};

struct state {
    struct driver driver;
    struct sensors sensors;
    struct launcher launcher;
};

enum { NAME_BYTES = 256 };

// Returns the driver's version, or NULL.
static const char *open_sensors(struct arena *arena, const char *uuid, struct sensors *sensors)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    int (*start)(void) = NULL;
    int (*version)(char *, unsigned) = NULL;
    int (*find)(const char *, void **) = NULL;
    char *text = arena_alloc(arena, NAME_BYTES);
    if (!driver_symbol(library, "nvmlInit_v2", &start) ||
        !driver_symbol(library, "nvmlSystemGetDriverVersion", &version) || start() != 0 ||
        version(text, NAME_BYTES - 1) != 0)
        return NULL;
    if (!driver_symbol(library, "nvmlDeviceGetHandleByUUID", &find) ||
        !driver_symbol(library, "nvmlDeviceGetClockInfo", &sensors->clock) ||
        !driver_symbol(library, "nvmlDeviceGetCurrentClocksThrottleReasons", &sensors->throttle) ||
        find(uuid, &sensors->device) != 0)
        sensors->device = NULL;
    return text;
}

static bool describe(struct arena *arena, struct state *state, strings *reply, struct error *error)
{
    struct driver *driver = &state->driver;
    char name[NAME_BYTES] = "";
    unsigned char id[DRIVER_UUID_BYTES];
    int cuda = 0;
    int major = 0;
    int minor = 0;
    if (!driver_load(driver, error) || !DRIVER_CALL(driver, error, cuDriverGetVersion, &cuda) ||
        !DRIVER_CALL(driver, error, cuDeviceGetName, name, NAME_BYTES - 1, driver->device) ||
        !DRIVER_CALL(driver, error, cuDeviceGetUuid, id, driver->device) ||
        !DRIVER_CALL(driver, error, cuDeviceGetAttribute, &major, DRIVER_ARCH_MAJOR, driver->device) ||
        !DRIVER_CALL(driver, error, cuDeviceGetAttribute, &minor, DRIVER_ARCH_MINOR, driver->device))
        return false;
    struct buffer uuid = {.arena = arena};
    buffer_add(&uuid, "GPU");
    for (size_t i = 0; i < sizeof id; i++)
        buffer_printf(&uuid, "%s%02x", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "", id[i]);
    const char *version = open_sensors(arena, uuid.at, &state->sensors);
    *reply = STRINGS(arena, text_format(arena, "name=%s", name), text_format(arena, "uuid=%s", uuid.at),
                     text_format(arena, "driver=%s%sCUDA %d.%d", version ? version : "", version ? ", " : "",
                                 cuda / 1000, cuda % 1000 / 10),
                     text_format(arena, "cuda=%d", cuda), text_format(arena, "arch=%d", 10 * major + minor));
    return true;
}

static void read_clocks(struct arena *arena, const struct sensors *sensors, strings *reply)
{
    // By NVML's bit; the others say that the GPU is idle or runs at the clocks that it was given.
    static const char *const REASONS[] = {"", "", "power cap", "hardware slowdown", "", "heat", "heat", "power brake"};
    enum { SM_CLOCK = 1 };
    unsigned mhz = 0;
    unsigned long long bits = 0;
    if (!sensors->device || sensors->clock(sensors->device, SM_CLOCK, &mhz) != 0)
        return;
    sensors->throttle(sensors->device, &bits);
    strings reasons = {0};
    for (size_t bit = 0; bit < COUNT_OF(REASONS); bit++)
        if (bits >> bit & 1 && *REASONS[bit])
            strings_add_once(arena, &reasons, REASONS[bit]);
    *reply = STRINGS(arena, text_format(arena, "mhz=%u", mhz),
                     text_format(arena, "throttle=%s", strings_join(arena, reasons, ", ")));
}

static bool check_health(struct driver *driver, struct error *error)
{
    enum { PATTERN = 0x5a };
    device_address address = 0;
    unsigned char bytes[4096] = {0};
    return driver_make_context(driver, error) && DRIVER_CALL(driver, error, cuMemAlloc, &address, sizeof bytes) &&
           DRIVER_CALL(driver, error, cuMemsetD8, address, PATTERN, sizeof bytes) &&
           DRIVER_CALL(driver, error, cuMemcpyDtoH, bytes, address, sizeof bytes) &&
           (bytes[sizeof bytes - 1] == PATTERN || error_tool(error, "it did not keep what was written to it"));
}

static bool answer(struct arena *arena, struct state *state, strings request, strings *reply, struct error *error)
{
    const char *verb = request.count ? request.at[0] : "";
    if (text_equal(verb, "describe"))
        return describe(arena, state, reply, error);
    if (text_equal(verb, "check"))
        return check_health(&state->driver, error);
    if (text_equal(verb, "setup"))
        return launcher_setup(&state->launcher, &state->driver, request, error);
    if (text_among(verb, "launch time") && request.count == 3)
        return launcher_run(arena, &state->launcher, request.at[1], request.at[2], text_equal(verb, "time"), reply,
                            error);
    read_clocks(arena, &state->sensors, reply);
    return text_equal(verb, "clocks") || error_tool(error, "unknown request \"%s\"", verb);
}

bool worker_main(struct error *error)
{
    if (!file_exists("/proc/self/fd/3"))
        return error_input(error, "only flagmatrix itself starts a worker; see flagmatrix --help");
    struct state state = {0};
    for (bool open = true; open;) {
        struct arena arena = {0};
        strings request;
        strings reply = {0};
        struct error failure;
        state.driver.failed_call = NULL;
        open = worker_receive(&arena, PROCESS_TALK_FD, &request);
        if (open && !answer(&arena, &state, request, &reply, &failure)) {
            vec_push(&arena, &reply, text_format(&arena, "failure=%s", failure.text));
            if (state.driver.failed_call)
                vec_push(&arena, &reply,
                         text_format(&arena, "error=%s=%d", state.driver.failed_call, state.driver.failed_code));
        }
        // What a kernel printed belongs to this request.
        fflush(NULL);
        open = open && worker_send(PROCESS_TALK_FD, reply);
        arena_free(&arena);
    }
    arena_free(&state.launcher.arena);
    return true;
}
