// Exceptions, streams, threads and paths in C++.
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <map>
#include <random>
#include <regex>

namespace shapes {

struct Ledger {
  ~Ledger() { std::cout << "unwound\n"; }

  template <class T>
  [[gnu::noinline]] T total(T count) const {
    std::mt19937 random(7);
    T sum = 0;
    for (T i = 0; i < count; ++i) sum += random() % 10;
    if (sum > 1000) throw std::overflow_error("total " + std::to_string(sum));
    return sum;
  }
};

}  // namespace shapes

int main(int argc, char** /*argv*/) {
  auto later = std::async(std::launch::async, [] { return shapes::Ledger().total(100000L); });
  try {
    later.get();
  } catch (const std::overflow_error& error) {
    std::cout << error.what() << '\n';
  }
  std::filesystem::create_directories("x/y");
  std::ofstream("x/y/z") << std::regex_replace("a1b22", std::regex("[0-9]+"), "<$&>");
  std::filesystem::copy_file(std::filesystem::absolute("x/y/z"), "copy");
  for (const auto& entry : std::filesystem::recursive_directory_iterator("x")) std::cout << entry.path() << '\n';
  std::cout << std::filesystem::remove_all("x") << '\n';
  return argc > 1 ? shapes::Ledger().total(1000) : 0;
}
