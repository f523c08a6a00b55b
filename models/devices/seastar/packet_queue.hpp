#pragma once

#include <memory>
#include <utility>

#include "devices/seastar/packet.hpp"

namespace weir::seastar {

// The packets in one of a router's inputs. A packet is copied once, when it enters the network, and then handed on.
class PacketQueue {
 public:
  struct Held : Packet {
    std::unique_ptr<Held> next = nullptr;
  };

  bool empty() const { return size_ == 0; }
  std::uint32_t size() const { return size_; }
  const Packet& front() const { return *first_; }

  void push(std::unique_ptr<Held> packet) {
    Held* const before = std::exchange(last_, packet.get());
    (size_++ == 0 ? first_ : before->next) = std::move(packet);
  }

  std::unique_ptr<Held> pop() {
    std::unique_ptr<Held> packet = std::move(first_);
    if (--size_ != 0) first_ = std::move(packet->next);
    return packet;
  }

 private:
  std::unique_ptr<Held> first_;
  Held* last_ = nullptr;
  std::uint32_t size_ = 0;
};

}  // namespace weir::seastar
