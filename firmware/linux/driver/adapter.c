// Finds the adapter, and has what the network device and the device file share: descriptors and the interrupt.
#include <linux/dma-mapping.h>
#include <linux/etherdevice.h>
#include <linux/interrupt.h>
#include <linux/iopoll.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "weir.h"

int weir_descriptor_alloc(struct weir_adapter* adapter, struct weir_descriptor* descriptor) {
  descriptor->work = dma_pool_zalloc(adapter->descriptors, GFP_KERNEL, &descriptor->address);
  return descriptor->work != NULL ? 0 : -ENOMEM;
}

void weir_descriptor_alloc_patiently(struct weir_adapter* adapter, struct weir_descriptor* descriptor) {
  while (weir_descriptor_alloc(adapter, descriptor) != 0) schedule_timeout_idle(HZ);
}

void weir_descriptor_free(struct weir_adapter* adapter, struct weir_descriptor* descriptor) {
  if (descriptor->work != NULL) dma_pool_free(adapter->descriptors, descriptor->work, descriptor->address);
}

void weir_post(struct weir_adapter* adapter, struct weir_descriptor* descriptor, struct weir_work work) {
  work.outcome = (struct weir_work_outcome){};
  *descriptor->work = work;
  weir_write(adapter, WEIR_ADAPTER_DOORBELL, descriptor->address);
}

static bool await(struct weir_descriptor* descriptor) {
  bool is_done = false;
  return read_poll_timeout(weir_is_done, is_done, is_done, 20, USEC_PER_SEC, false, descriptor) == 0;
}

bool weir_withdraw(struct weir_adapter* adapter, struct weir_descriptor* descriptor) {
  struct weir_descriptor cancel;
  if (descriptor->work->operation == WEIR_WORK_RECEIVE && !weir_is_done(descriptor) &&
      weir_descriptor_alloc(adapter, &cancel) == 0) {
    weir_post(adapter, &cancel,
              (struct weir_work){.header = descriptor->work->header,
                                 .operation = WEIR_WORK_CANCEL | WEIR_WORK_QUIET,
                                 .buffer = descriptor->address,
                                 .length = sizeof(struct weir_work)});
    if (await(&cancel)) weir_descriptor_free(adapter, &cancel);
  }
  return await(descriptor);
}

void weir_withdraw_patiently(struct weir_adapter* adapter, struct weir_descriptor* descriptor) {
  if (!weir_withdraw(adapter, descriptor)) wait_event_idle(adapter->completions, weir_is_done(descriptor));
}

static irqreturn_t weir_interrupt(int irq, void* context) {
  struct weir_adapter* adapter = context;
  weir_write(adapter, WEIR_ADAPTER_MASK, 1);
  napi_schedule(&adapter->napi);
  return IRQ_HANDLED;
}

static int weir_probe(struct platform_device* platform) {
  struct device* device = &platform->dev;
  struct net_device* net = devm_alloc_etherdev(device, sizeof(struct weir_adapter));
  if (net == NULL) return -ENOMEM;
  struct weir_adapter* adapter = netdev_priv(net);
  adapter->device = device;
  adapter->net = net;
  adapter->is_active_nic = of_device_is_compatible(device->of_node, "weir,active-nic");
  adapter->registers = devm_platform_ioremap_resource(platform, 0);
  if (IS_ERR(adapter->registers)) return PTR_ERR(adapter->registers);
  adapter->mtu = readl(adapter->registers + WEIR_ADAPTER_MTU);
  net->irq = platform_get_irq(platform, 0);
  if (net->irq < 0) return net->irq;
  int error = of_property_read_u32(device->of_node, "weir,node", &adapter->node)
                  ?: dma_set_mask_and_coherent(device, DMA_BIT_MASK(32));
  if (error != 0) return error;
  // A line each, since the adapter's write of one outcome takes its line from the cache.
  adapter->descriptors = dmam_pool_create("weir", device, sizeof(struct weir_work), L1_CACHE_BYTES, 0);
  if (adapter->descriptors == NULL) return -ENOMEM;
  init_waitqueue_head(&adapter->completions);
  platform_set_drvdata(platform, adapter);

  error = weir_net_start(adapter);
  if (error != 0) return error;
  weir_write(adapter, WEIR_ADAPTER_MASK, 0);
  error = devm_request_irq(device, net->irq, weir_interrupt, 0, "weir", adapter) ?: weir_file_start(adapter);
  if (error != 0) weir_net_stop(adapter);
  return error;
}

static void weir_remove(struct platform_device* platform) {
  struct weir_adapter* adapter = platform_get_drvdata(platform);
  weir_file_stop(adapter);
  weir_net_stop(adapter);
}

static const struct of_device_id weir_devices[] = {{.compatible = "weir,channel-adapter"}, {}};
MODULE_DEVICE_TABLE(of, weir_devices);

// An open device file keeps the module, but would not keep the device bound.
static struct platform_driver weir_driver = {
    .probe = weir_probe,
    .remove = weir_remove,
    .driver = {.name = "weir", .of_match_table = weir_devices, .suppress_bind_attrs = true},
};
module_platform_driver(weir_driver);

MODULE_DESCRIPTION("Weir's channel adapter and active NIC");
// The kernel gives its platform bus only to modules that say so.
MODULE_LICENSE("GPL");
