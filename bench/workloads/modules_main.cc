// Runs every module that was linked in, in turn, for as many seconds of CPU time as its argument says.

#include <cstdlib>
#include <ctime>
#include <vector>

std::vector<long (*)()> &modules()
{
    static std::vector<long (*)()> all;
    return all;
}

int main(int count, char **arguments)
{
    const double seconds = count > 1 ? std::strtod(arguments[1], nullptr) : 1;
    long sum = 0;
    while (static_cast<double>(std::clock()) < seconds * CLOCKS_PER_SEC)
        for (const auto module : modules())
            sum += module();
    return sum == 0;
}
