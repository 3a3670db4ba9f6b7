// Hangs with its output in std::cout's own buffer.
#include <iostream>
#include <unistd.h>

int main()
{
    std::ios::sync_with_stdio(false);
    std::cout << "last words\n";
    sleep(300);
}
