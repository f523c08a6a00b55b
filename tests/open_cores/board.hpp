#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <vector>

// What surrounds a Verilated core: RAM that holds a program's image, and the transmit register of a UART.
class Board {
 public:
  static constexpr std::uint32_t kUart = 0x10000000;

  Board(std::uint32_t base, const char* image) : base_(base) {
    std::ifstream file(image, std::ios::binary);
    if (!file) fail("cannot read the image for", base);
    file.read(ram_.data(), static_cast<std::streamsize>(ram_.size()));
  }

  // The program ends its output with a zero.
  bool is_running() const { return is_running_; }

  template <class Word>
  Word read(std::uint32_t address) {
    Word word;
    std::memcpy(&word, at(address & -sizeof word), sizeof word);
    return word;
  }

  template <class Word>
  void write(std::uint32_t address, Word word, unsigned lanes) {
    if (address == kUart) return print(static_cast<char>(word));
    for (unsigned lane = 0; lane < sizeof word; ++lane) {
      if ((lanes >> lane & 1) != 0) at(address & -sizeof word)[lane] = static_cast<char>(word >> 8 * lane);
    }
  }

 private:
  [[noreturn]] static void fail(const char* what, std::uint32_t address) {
    std::fprintf(stderr, "%s %#x\n", what, address);
    std::exit(1);
  }

  char* at(std::uint32_t address) {
    if (address - base_ >= ram_.size()) fail("there is no RAM at", address);
    return &ram_[address - base_];
  }

  void print(char letter) {
    is_running_ = letter != 0;
    if (is_running_) std::putchar(letter);
  }

  std::uint32_t base_;
  std::vector<char> ram_ = std::vector<char>(128 << 20);
  bool is_running_ = true;
};

// One cycle. What the board answers to the core's outputs is seen by the core after the edge.
template <class Core, class Clock>
void tick(Core& core, Clock& clock) {
  clock = 1;
  core.eval();
  clock = 0;
}
