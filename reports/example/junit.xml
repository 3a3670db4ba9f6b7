<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="flagmatrix" tests="22" failures="21" errors="0" time="4.186">
  <testsuite name="image_pipeline" tests="22" failures="21" errors="0" time="4.186" skipped="0" timestamp="2026-12-31T09:58:22">
    <properties>
      <property name="toolkit" value="13.0.88"/>
      <property name="driver" value="580.178.04, CUDA 13.0"/>
      <property name="gpu" value="NVIDIA H100 80GB HBM3"/>
      <property name="host_compiler" value="gcc (Ubuntu 13.3.0-6ubuntu2~24.04.1) 13.3.0"/>
    </properties>
    <testcase classname="image_pipeline" name="baseline" time="0.193">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="build=debug" time="0.189"/>
    <testcase classname="image_pipeline" name="ptxas=O0" time="0.190">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -Xptxas -O0 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="ptxas=O1" time="0.190">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -Xptxas -O1 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="ptxas=O2" time="0.193">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -Xptxas -O2 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="host=O1" time="0.188">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -O1 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="host=O2" time="0.192">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -O2 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="host=O3" time="0.185">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -O3 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="host=O3-NDEBUG" time="0.185">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -O3 -DNDEBUG /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="regs=32" time="0.188">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -maxrregcount=32 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="regs=64" time="0.189">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -maxrregcount=64 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="regs=128" time="0.188">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -maxrregcount=128 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="math=fast" time="0.193">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -use_fast_math /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="math=nofma" time="0.193">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -fmad=false /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="math=ftz" time="0.193">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -ftz=true /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="asserts=off" time="0.193">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -DNDEBUG /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="rdc=on" time="0.190">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -rdc=true /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="loads=l2" time="0.188">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -Xptxas -dlcm=cg /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="vectors=extra" time="0.193">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 -extra-device-vectorization /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="stream=per-thread" time="0.186">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 --default-stream per-thread /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="arch=sm_75" time="0.196">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_75 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
    <testcase classname="image_pipeline" name="arch=sm_90" time="0.193">
      <failure type="wrong" message="wrong: exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;">exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;

wrong when build=release
in integrateRows(), one of 4 kernels, at image_pipeline.cu:5    __global__ void integrateRows(int *__restrict__ out, const int *__restrict__ in)
your code: a __restrict__ pointer's data is also reached in another way, or by another thread; the usual cure: drop __restrict__, or pass buffers that do not overlap
patch, seen to pass under 21 of 21 failing variants: evidence/image_pipeline/wrong.patch.diff
nearest good variant: build=debug (adds -G)
it passes once __restrict__ is dropped, at image_pipeline.cu:5
exit status 1, after &quot;checksum 58216, on the CPU 255352&quot;
first seen in the PTX (cicc): the bad variant's PTX, with the good one's options for ptxas, fails too
the good program fails with the bad build's integrateRows() alone
launch 1 of integrateRows() is the first to differ: from the same memory, the bad code leaves 34 instead of 47 in element 3 of the buffer of parameter 1 (read as i32)

build: /usr/local/cuda/bin/nvcc -arch=sm_90 /example/kernels/image_pipeline.cu -o a.out
</failure>
      <system-out>checksum 58216, on the CPU 255352</system-out>
    </testcase>
  </testsuite>
</testsuites>
