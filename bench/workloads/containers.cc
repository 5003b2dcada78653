// A workload with many templated functions and stacks of varied depth. It runs on two threads, each for as
// many seconds of CPU time as its argument says, so a recording's size does not depend on the machine.

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

namespace
{

using Words = std::vector<std::string>;

Words invent_words(std::mt19937 &random)
{
    Words words(2000);
    for (auto &word : words) {
        std::ostringstream text;
        text << std::hex << random() % 5000 << '-' << static_cast<double>(random() % 100) / 8;
        word = text.str();
    }
    return words;
}

template <typename Table> size_t count_distinct(const Words &words)
{
    Table counts;
    for (const auto &word : words)
        counts[word]++;
    return counts.size();
}

size_t count_matches(const Words &words)
{
    const std::regex pattern("([0-9]|[a-c])+-[0-9]+\\.(25|5)");
    return std::count_if(words.begin(), words.end(),
                         [&](const std::string &word) { return std::regex_match(word, pattern); });
}

double thread_seconds()
{
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

size_t work(unsigned seed, double seconds)
{
    std::mt19937 random(seed);
    size_t total = 0;
    while (thread_seconds() < seconds) {
        Words words = invent_words(random);
        total += count_distinct<std::map<std::string, int>>(words);
        total += count_distinct<std::unordered_map<std::string, int>>(words);
        std::stable_sort(words.begin(), words.end());
        total += count_matches(words);
    }
    return total;
}

} // namespace

int main(int argc, char **argv)
{
    const double seconds = argc > 1 ? std::strtod(argv[1], nullptr) : 1;
    std::thread other(work, 1, seconds);
    const size_t total = work(2, seconds);
    other.join();
    return total == 0;
}
