// A program whose headers cost far more than its own code: Thrust's sort, scan and reduction.
#include <iostream>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

int main()
{
    thrust::device_vector<int> values(1 << 15);
    thrust::sequence(values.rbegin(), values.rend());
    thrust::sort(values.begin(), values.end());
    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    std::cout << "total " << thrust::reduce(values.begin(), values.end(), 0LL) << std::endl;
}
