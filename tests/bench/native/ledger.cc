// A C++ program to profile with `--call-graph dwarf`: templates, inlining, recursion and libraries.
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <regex>
#include <string>
#include <vector>

namespace shop {
struct Ledger {
  std::map<std::string, long> totals;
  std::regex code{"[a-z]+-[0-9]*7"};

  __attribute__((noinline)) void add(const std::string &item) {
    totals[item] += std::regex_match(item, code) ? 2 : 1;
  }
};

__attribute__((noinline)) long close_day(unsigned seed) {
  std::vector<std::string> items;
  for (int i = 0; i < 2000; i++)
    items.push_back("some-long-item-" + std::to_string(rand_r(&seed) % 900));
  std::sort(items.begin(), items.end());
  Ledger ledger;
  for (const auto &item : items)
    ledger.add(item);
  return ledger.totals.begin()->second;
}
} // namespace shop

int main(int, char **seconds) {
  volatile long sum = 0;
  for (unsigned day = 0; clock() < atof(seconds[1]) * CLOCKS_PER_SEC; day++)
    sum = sum + shop::close_day(day);
}
