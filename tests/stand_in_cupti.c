// The part of the stand-in libcuda.so.1 that plays CUPTI, so that the probe and its recorder run without a GPU. It
// shows them a program's allocations and launches. It has no graphs, no variables and no activity records.
#include "harness/run/inject/cupti_abi.h"
#include "tests/stand_in.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { INVALID_VALUE = 1, NOT_SUPPORTED = 801 };

typedef void watcher(void *user, uint32_t domain, uint32_t id, const struct abi_call *call);
static watcher *subscriber;

void stand_in_inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    Dl_info self;
    if (library && dladdr(&subscriber, &self) && setenv("FLAGMATRIX_CUPTI", self.dli_fname, 1) == 0)
        (__extension__(int (*)(void)) dlsym(library, "InitializeInjection"))();
}

int stand_in_tell(const char *function, void *parameters, const int *result)
{
    if (subscriber)
        subscriber(NULL, ABI_DOMAIN_DRIVER, 0,
                   &(struct abi_call){result ? ABI_SITE_EXIT : 0, function, parameters, result});
    return result ? *result : 0;
}

int cuptiSubscribe(void **handle, watcher *callback, void *user);
int cuptiSubscribe(void **handle, watcher *callback, void *user)
{
    *handle = user;
    subscriber = getenv("STAND_IN_NO_CUPTI") ? NULL : callback;
    return subscriber ? 0 : NOT_SUPPORTED;
}

// Functions that ignore their parameters.
#define ANSWER(name, code) \
    int name(void);        \
    int name(void)         \
    {                      \
        return code;       \
    }

ANSWER(cuptiActivityRegisterCallbacks, 0)
ANSWER(cuptiActivityEnable, 0)
ANSWER(cuptiActivityGetNextRecord, INVALID_VALUE)
ANSWER(cuptiActivityFlushAll, 0)
ANSWER(cuptiEnableDomain, 0)
ANSWER(cuCtxGetCurrent, 0)
ANSWER(cuThreadExchangeStreamCaptureMode, 0)
ANSWER(cuStreamIsCapturing, 0)
ANSWER(cuKernelGetFunction, INVALID_VALUE)
ANSWER(cuPointerGetAttribute, getenv("STAND_IN_KNOWS_POINTERS") ? 0 : INVALID_VALUE)
ANSWER(cuFuncGetAttribute, NOT_SUPPORTED)
ANSWER(cuModuleGetFunctionCount, NOT_SUPPORTED)
ANSWER(cuModuleEnumerateFunctions, NOT_SUPPORTED)
ANSWER(cuMemcpyDtoDAsync_v2, NOT_SUPPORTED)
ANSWER(cuGraphCreate, NOT_SUPPORTED)
ANSWER(cuGraphClone, NOT_SUPPORTED)
ANSWER(cuGraphDestroy, NOT_SUPPORTED)
ANSWER(cuGraphGetNodes, NOT_SUPPORTED)
ANSWER(cuGraphGetEdges_v2, NOT_SUPPORTED)
ANSWER(cuGraphNodeGetType, NOT_SUPPORTED)
ANSWER(cuGraphNodeFindInClone, NOT_SUPPORTED)
ANSWER(cuGraphDestroyNode, NOT_SUPPORTED)
ANSWER(cuGraphChildGraphNodeGetGraph, NOT_SUPPORTED)
ANSWER(cuGraphKernelNodeGetParams_v2, NOT_SUPPORTED)
ANSWER(cuGraphKernelNodeGetAttribute, NOT_SUPPORTED)
ANSWER(cuGraphInstantiateWithFlags, NOT_SUPPORTED)
ANSWER(cuGraphLaunch, NOT_SUPPORTED)
ANSWER(cuGraphExecDestroy, NOT_SUPPORTED)
