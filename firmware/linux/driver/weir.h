// The Linux driver of Weir's channel adapter and active NIC. Both take descriptors through a doorbell, and write the
// outcome back into them; see <weir/abi/adapter.h>.
#pragma once

#include <linux/dmapool.h>
#include <linux/io.h>
#include <linux/miscdevice.h>
#include <linux/netdevice.h>

#include <weir/abi/adapter.h>

enum { WEIR_SEND_RING = 128, WEIR_RECEIVE_RING = 256 };

struct weir_descriptor {
  struct weir_work* work;
  dma_addr_t address;
};

struct weir_frame {
  struct weir_descriptor descriptor;
  struct sk_buff* skb;
  dma_addr_t data;
};

struct weir_adapter {
  struct device* device;
  void __iomem* registers;
  struct dma_pool* descriptors;
  u32 node;
  u32 mtu;  // of Weir's network, so with a frame's header
  bool is_active_nic;

  // net.c. The counts go round, and a ring's size divides their range.
  struct net_device* net;
  struct napi_struct napi;
  struct weir_frame sends[WEIR_SEND_RING];
  struct weir_frame receives[WEIR_RECEIVE_RING];
  u32 sends_posted;
  u32 sends_done;
  u32 receives_done;
  bool skips_rest;  // of a message that is too long for a frame

  // device_file.c
  struct miscdevice file;
  struct semaphore file_is_free;
  struct work_struct closing;
  struct client* closed;
  wait_queue_head_t completions;
  u64* streams_opened;  // by node

  // errands.c
  struct scraps* scraps;
  dma_addr_t scraps_address;
};

static inline void weir_write(struct weir_adapter* adapter, enum weir_adapter_register which, u32 value) {
  writel(value, adapter->registers + which);
}

// The rest of the outcome may be read once this is true.
static inline bool weir_is_done(const struct weir_descriptor* descriptor) {
  const bool is_done = READ_ONCE(descriptor->work->outcome.status) != WEIR_WORK_PENDING;
  dma_rmb();
  return is_done;
}

// adapter.c
int weir_descriptor_alloc(struct weir_adapter* adapter, struct weir_descriptor* descriptor);
void weir_descriptor_alloc_patiently(struct weir_adapter* adapter, struct weir_descriptor* descriptor);
void weir_post(struct weir_adapter* adapter, struct weir_descriptor* descriptor, struct weir_work work);
// Takes back a posted receive, or waits for anything else. If that fails, the adapter may still use its memory.
bool weir_withdraw(struct weir_adapter* adapter, struct weir_descriptor* descriptor);
void weir_withdraw_patiently(struct weir_adapter* adapter, struct weir_descriptor* descriptor);
void weir_descriptor_free(struct weir_adapter* adapter, struct weir_descriptor* descriptor);

// net.c
int weir_net_start(struct weir_adapter* adapter);
void weir_net_stop(struct weir_adapter* adapter);

// device_file.c
int weir_file_start(struct weir_adapter* adapter);
void weir_file_stop(struct weir_adapter* adapter);
