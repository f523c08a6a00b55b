// The network device. A frame is a datagram for the group WEIR_ETHERNET, and the switches find its way.
#include <linux/dma-mapping.h>
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/if_vlan.h>
#include <linux/of_net.h>
#include <net/netdev_queues.h>

#include "weir.h"

// ---- Sending

static u32 free_sends(const struct weir_adapter* adapter) {
  return WEIR_SEND_RING - (READ_ONCE(adapter->sends_posted) - READ_ONCE(adapter->sends_done));
}

static netdev_tx_t weir_send_frame(struct sk_buff* skb, struct net_device* net) {
  struct weir_adapter* adapter = netdev_priv(net);
  struct weir_frame* frame = &adapter->sends[adapter->sends_posted % WEIR_SEND_RING];
  if (eth_skb_pad(skb) != 0) {
    DEV_STATS_INC(net, tx_dropped);
    return NETDEV_TX_OK;
  }
  frame->data = dma_map_single(adapter->device, skb->data, skb->len, DMA_TO_DEVICE);
  if (dma_mapping_error(adapter->device, frame->data)) {
    DEV_STATS_INC(net, tx_dropped);
    dev_kfree_skb_any(skb);
    return NETDEV_TX_OK;
  }
  frame->skb = skb;
  skb_tx_timestamp(skb);
  netdev_sent_queue(net, skb->len);
  // Another core may look at the descriptor as soon as it is counted, and the doorbell must not be answered before.
  frame->descriptor.work->outcome.status = WEIR_WORK_PENDING;
  smp_store_release(&adapter->sends_posted, adapter->sends_posted + 1);
  const struct weir_header header = {
      .destination = WEIR_ETHERNET, .kind = WEIR_KIND_MESSAGE, .address = WEIR_DATAGRAM, .tag = WEIR_ETHERNET_QUEUE};
  weir_post(
      adapter, &frame->descriptor,
      (struct weir_work){.header = header, .operation = WEIR_WORK_SEND, .buffer = frame->data, .length = skb->len});
  netif_subqueue_maybe_stop(net, 0, free_sends(adapter), 1, WEIR_SEND_RING / 4);
  return NETDEV_TX_OK;
}

static void free_sent_frames(struct weir_adapter* adapter, int budget) {
  struct net_device* net = adapter->net;
  u32 frames = 0, bytes = 0;
  for (const u32 posted = smp_load_acquire(&adapter->sends_posted); adapter->sends_done != posted; frames++) {
    struct weir_frame* frame = &adapter->sends[adapter->sends_done % WEIR_SEND_RING];
    if (!weir_is_done(&frame->descriptor)) break;
    bytes += frame->skb->len;
    dma_unmap_single(adapter->device, frame->data, frame->skb->len, DMA_TO_DEVICE);
    napi_consume_skb(frame->skb, budget);
    frame->skb = NULL;
    smp_store_release(&adapter->sends_done, adapter->sends_done + 1);
  }
  net->stats.tx_packets += frames;
  net->stats.tx_bytes += bytes;
  __netif_txq_completed_wake(netdev_get_tx_queue(net, 0), frames, bytes, free_sends(adapter), WEIR_SEND_RING / 4,
                             !netif_running(net));
}

// ---- Receiving

// On failure, the frame keeps the buffer that it has.
static bool give_buffer(struct weir_adapter* adapter, struct weir_frame* frame, struct sk_buff* skb) {
  if (skb == NULL) return false;
  const dma_addr_t data = dma_map_single(adapter->device, skb->data, adapter->mtu, DMA_FROM_DEVICE);
  if (dma_mapping_error(adapter->device, data)) {
    dev_kfree_skb_any(skb);
    return false;
  }
  if (frame->skb != NULL) dma_unmap_single(adapter->device, frame->data, adapter->mtu, DMA_FROM_DEVICE);
  frame->skb = skb;
  frame->data = data;
  return true;
}

static void post_receive(struct weir_adapter* adapter, struct weir_frame* frame) {
  weir_post(
      adapter, &frame->descriptor,
      (struct weir_work){.header = {.destination = WEIR_ETHERNET, .source = WEIR_ANY_NODE, .tag = WEIR_ETHERNET_QUEUE},
                         .operation = WEIR_WORK_RECEIVE,
                         .buffer = frame->data,
                         .length = adapter->mtu});
}

static void weir_receive_frame(struct weir_adapter* adapter, struct weir_frame* frame) {
  struct net_device* net = adapter->net;
  const struct weir_work_outcome outcome = frame->descriptor.work->outcome;
  struct sk_buff* skb = frame->skb;
  const bool is_rest = adapter->skips_rest;
  adapter->skips_rest = (u8)outcome.status == WEIR_WORK_MORE;
  if (is_rest) return;
  if (adapter->skips_rest || outcome.length < ETH_HLEN) {
    net->stats.rx_length_errors++;
    net->stats.rx_errors++;
    return;
  }
  if (!netif_running(net) || !give_buffer(adapter, frame, napi_alloc_skb(&adapter->napi, adapter->mtu))) {
    DEV_STATS_INC(net, rx_dropped);
    return;
  }
  skb_put(skb, outcome.length);
  net->stats.rx_packets++;
  net->stats.rx_bytes += outcome.length;
  skb->protocol = eth_type_trans(skb, net);
  if (net->features & NETIF_F_RXCSUM) {
    skb->ip_summed = CHECKSUM_COMPLETE;
    skb->csum = csum_unfold((__force __sum16)outcome.checksum);
    skb_postpull_rcsum(skb, skb_mac_header(skb), ETH_HLEN);
  }
  napi_gro_receive(&adapter->napi, skb);
}

// The interrupt is masked meanwhile. What completes after the acknowledgement raises it again.
static int weir_poll(struct napi_struct* napi, int budget) {
  struct weir_adapter* adapter = container_of(napi, struct weir_adapter, napi);
  weir_write(adapter, WEIR_ADAPTER_ACKNOWLEDGE, 1);
  if (wq_has_sleeper(&adapter->completions)) wake_up(&adapter->completions);
  free_sent_frames(adapter, budget);
  int frames = 0;
  for (; frames < budget; frames++, adapter->receives_done++) {
    struct weir_frame* frame = &adapter->receives[adapter->receives_done % WEIR_RECEIVE_RING];
    if (!weir_is_done(&frame->descriptor)) break;
    weir_receive_frame(adapter, frame);
    post_receive(adapter, frame);
  }
  if (frames < budget && napi_complete_done(napi, frames)) weir_write(adapter, WEIR_ADAPTER_MASK, 0);
  return frames;
}

// ---- The interface. The rings and NAPI outlast its being up, since the device file needs the interrupt too.

static int weir_open(struct net_device* net) {
  weir_write(netdev_priv(net), WEIR_ADAPTER_TAKE_FRAMES, 1);
  netif_carrier_on(net);
  netif_start_queue(net);
  return 0;
}

static int weir_close(struct net_device* net) {
  netif_stop_queue(net);
  netif_carrier_off(net);
  weir_write(netdev_priv(net), WEIR_ADAPTER_TAKE_FRAMES, 0);
  return 0;
}

static const struct net_device_ops weir_net_operations = {
    .ndo_open = weir_open,
    .ndo_stop = weir_close,
    .ndo_start_xmit = weir_send_frame,
    .ndo_set_mac_address = eth_mac_addr,
    .ndo_validate_addr = eth_validate_addr,
};

static const struct ethtool_ops weir_ethtool_operations = {.get_link = ethtool_op_get_link};

static void free_ring(struct weir_adapter* adapter, struct weir_frame* ring, u32 size, enum dma_data_direction way) {
  const u32 oldest = way == DMA_TO_DEVICE ? adapter->sends_done : adapter->receives_done;
  for (u32 i = 0; i < size; i++) {
    struct weir_frame* frame = &ring[(oldest + i) % size];
    if (frame->skb != NULL) {
      if (!weir_withdraw(adapter, &frame->descriptor)) continue;
      dma_unmap_single(adapter->device, frame->data, frame->descriptor.work->length, way);
      dev_kfree_skb(frame->skb);
    }
    weir_descriptor_free(adapter, &frame->descriptor);
  }
}

static void free_rings(struct weir_adapter* adapter) {
  free_ring(adapter, adapter->sends, WEIR_SEND_RING, DMA_TO_DEVICE);
  free_ring(adapter, adapter->receives, WEIR_RECEIVE_RING, DMA_FROM_DEVICE);
}

static int fill_rings(struct weir_adapter* adapter) {
  for (u32 i = 0; i < WEIR_SEND_RING; i++) {
    if (weir_descriptor_alloc(adapter, &adapter->sends[i].descriptor) != 0) return -ENOMEM;
  }
  for (struct weir_frame* frame = adapter->receives; frame != adapter->receives + WEIR_RECEIVE_RING; frame++) {
    if (weir_descriptor_alloc(adapter, &frame->descriptor) != 0 ||
        !give_buffer(adapter, frame, netdev_alloc_skb_ip_align(adapter->net, adapter->mtu)))
      return -ENOMEM;
    post_receive(adapter, frame);
  }
  return 0;
}

int weir_net_start(struct weir_adapter* adapter) {
  struct net_device* net = adapter->net;
  SET_NETDEV_DEV(net, adapter->device);
  net->netdev_ops = &weir_net_operations;
  net->ethtool_ops = &weir_ethtool_operations;
  net->priv_flags |= IFF_LIVE_ADDR_CHANGE;
  net->features = net->hw_features = adapter->is_active_nic ? NETIF_F_RXCSUM : 0;
  net->max_mtu = adapter->mtu - ETH_HLEN - 2 * VLAN_HLEN;
  net->mtu = min_t(u32, net->max_mtu, ETH_DATA_LEN);
  netif_carrier_off(net);
  netif_napi_add(net, &adapter->napi, weir_poll);
  const int error = of_get_ethdev_address(adapter->device->of_node, net) ?: fill_rings(adapter) ?: register_netdev(net);
  error != 0 ? free_rings(adapter) : napi_enable(&adapter->napi);
  return error;
}

void weir_net_stop(struct weir_adapter* adapter) {
  unregister_netdev(adapter->net);
  napi_disable(&adapter->napi);
  weir_write(adapter, WEIR_ADAPTER_MASK, 1);
  free_rings(adapter);
}
