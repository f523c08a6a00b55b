// The SeaStar's registers and its boot record.
#pragma once

#include <weir/abi/seastar.h>
#include <weir/common.h>

#define CHIP(name) WEIR_REGISTER(WEIR_SEASTAR_BASE, WEIR_SEASTAR_##name)
#define HAS_OPTION(name) ((boot.options & WEIR_SEASTAR_##name) != 0)

extern struct weir_seastar_boot boot;

static inline void chip_command(volatile uint32_t* chip_register, const void* command) {
  __asm__ volatile("sw %1, %0" : "=m"(*chip_register) : "r"(command) : "memory");
}

static inline void write_host(uint32_t address, const void* data, uint32_t length) {
  const struct weir_seastar_copy copy = {address, (uint32_t)data, length};
  chip_command(&CHIP(WRITE_HOST), &copy);
}

static inline void read_host(uint32_t address, void* data, uint32_t length) {
  const struct weir_seastar_copy copy = {address, (uint32_t)data, length};
  chip_command(&CHIP(READ_HOST), &copy);
}

static inline void send_control(uint16_t node, uint32_t label) {
  struct weir_seastar_send send;
  send.destination = node;
  send.channel = WEIR_SEASTAR_CONTROL_CHANNEL;
  send.header_bytes = 0;
  send.label = label;
  send.tag = send.dma.count = send.dma.list_count = 0;
  chip_command(&CHIP(SEND), &send);
}

static inline uint32_t low_cycles(void) {
  uint32_t cycles;
  __asm__ volatile("rdcycle %0" : "=r"(cycles) : : "memory");
  return cycles;
}
