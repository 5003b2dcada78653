// One module of a large program. The benchmark compiles it once, and links many copies that differ in the
// digits of the namespace. Whatever is instantiated for a type of that namespace is then a function of its
// own.

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

extern std::vector<long (*)()> &modules();

namespace module000
{

template <int Kind> struct Item {
    long key;
    std::string name;

    bool operator<(const Item &other) const
    {
        return key != other.key ? key < other.key : name < other.name;
    }
};

template <int Kind> __attribute__((noinline)) long exercise(std::minstd_rand &random)
{
    std::vector<Item<Kind>> items;
    for (int i = 0; i < 200; i++)
        items.push_back({static_cast<long>(random() % 100), std::to_string(random() % 1000)});
    std::map<Item<Kind>, std::shared_ptr<Item<Kind>>> ordered;
    std::unordered_map<long, std::deque<Item<Kind>>> groups;
    for (const auto &item : items) {
        ordered[item] = std::make_shared<Item<Kind>>(item);
        groups[item.key % 8].push_back(item);
    }
    std::stable_sort(items.begin(), items.end());
    const std::function<long(long, const Item<Kind> &)> add = [&](long sum, const Item<Kind> &item) {
        return sum + ordered.at(item)->key + static_cast<long>(groups[item.key % 8].size());
    };
    return std::accumulate(items.begin(), items.end(), 0L, add);
}

long run()
{
    std::minstd_rand random(std::random_device{}());
    return exercise<0>(random) + exercise<1>(random) + exercise<2>(random);
}

struct Registration {
    Registration()
    {
        modules().push_back(run);
    }
} registration;

} // namespace module000
