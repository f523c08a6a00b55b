// /dev/weir, by which a process posts work of its own; see <weir/abi/device_file.h>.
#include <linux/dma-mapping.h>
#include <linux/mm.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include <weir/abi/device_file.h>

#include "errands.h"

struct request {
  struct list_head link;
  struct weir_descriptor descriptor;
  struct weir_device_post user;
  void* copy;  // of the data
  dma_addr_t copy_address;
  u32 copy_bytes;
};

// Memory that the process has mapped. It lasts until the file is closed, as a handler may use it until then.
struct mapping {
  struct list_head link;
  unsigned long start;
  size_t bytes;
  void* memory;
  dma_addr_t address;
};

struct client {
  struct weir_adapter* adapter;
  struct mm_struct* owner;  // A child that has the file must not be given its parent's data.
  struct mutex lock;
  struct list_head requests;  // in the order of posting
  u64 outcomes;
  struct weir_errands errands;
  spinlock_t mappings_lock;  // mmap() holds a lock that a page fault under `lock` would want
  struct list_head mappings;
  DECLARE_BITMAP(regions, WEIR_HOST_REGIONS);
};

static void free_request(struct weir_adapter* adapter, struct request* request) {
  if (request->copy != NULL)
    dma_free_noncoherent(adapter->device, request->copy_bytes, request->copy, request->copy_address, DMA_BIDIRECTIONAL);
  weir_descriptor_free(adapter, &request->descriptor);
  kfree(request);
}

// ---- Posting. Each of the first three gives the work the buffer that the adapter is to see.

static int copy_buffer(struct client* client, struct request* request, struct weir_work* work) {
  struct device* device = client->adapter->device;
  if (work->length > WEIR_DEVICE_MOST_BYTES) return -EMSGSIZE;
  if (work->operation == WEIR_WORK_RECEIVE && work->header.tag == WEIR_ETHERNET_QUEUE) return -EBUSY;
  work->buffer = request->descriptor.address;
  if (work->length == 0) return 0;
  request->copy_bytes = work->length;
  request->copy =
      dma_alloc_noncoherent(device, work->length, &request->copy_address, DMA_BIDIRECTIONAL, GFP_KERNEL | __GFP_NOWARN);
  if (request->copy == NULL) return -ENOMEM;
  if (work->operation == WEIR_WORK_SEND &&
      copy_from_user(request->copy, u64_to_user_ptr(request->user.buffer), work->length) != 0)
    return -EFAULT;
  dma_sync_single_for_device(device, request->copy_address, work->length, DMA_BIDIRECTIONAL);
  work->buffer = request->copy_address;
  return 0;
}

// If the receive is gone, the work names itself, and so cancels nothing.
static int find_receive(struct client* client, struct request* cancel, struct weir_work* work) {
  struct request* request = NULL;
  work->buffer = cancel->descriptor.address;
  work->length = sizeof *work;
  list_for_each_entry(request, &client->requests, link) {
    if (request->user.work == cancel->user.buffer) work->buffer = request->descriptor.address;
  }
  return 0;
}

static int find_region(struct client* client, struct request* request, struct weir_work* work) {
  if (!client->adapter->is_active_nic) return -EOPNOTSUPP;
  if (work->header.tag >= WEIR_HOST_REGIONS) return -ERANGE;
  __set_bit(work->header.tag, client->regions);
  work->buffer = request->descriptor.address;
  if (work->length == 0) return 0;
  struct mapping* mapping = NULL;
  guard(spinlock)(&client->mappings_lock);
  list_for_each_entry(mapping, &client->mappings, link) {
    const u64 offset = request->user.buffer - mapping->start;
    if (offset >= mapping->bytes || work->length > mapping->bytes - offset) continue;
    work->buffer = mapping->address + offset;
    return 0;
  }
  return -ENXIO;
}

static int prepare(struct client* client, struct request* request, struct weir_work* work) {
  if (copy_from_user(work, u64_to_user_ptr(request->user.work), sizeof *work) != 0) return -EFAULT;
  switch (work->operation) {
    case WEIR_WORK_SEND:
    case WEIR_WORK_RECEIVE:
      return copy_buffer(client, request, work);
    case WEIR_WORK_CANCEL:
      return find_receive(client, request, work);
    case WEIR_WORK_REGISTER:
      return find_region(client, request, work);
    default:
      return -EINVAL;
  }
}

static long weir_file_post(struct client* client, struct weir_device_post post) {
  struct weir_work work;
  struct request* request = kzalloc(sizeof *request, GFP_KERNEL);
  if (request == NULL) return -ENOMEM;
  request->user = post;
  guard(mutex)(&client->lock);
  const int error = weir_descriptor_alloc(client->adapter, &request->descriptor) ?: prepare(client, request, &work) ?: weir_note_posted(client->adapter, &client->errands, &work, request->copy);
  if (error != 0) {
    free_request(client->adapter, request);
    return error;
  }
  list_add_tail(&request->link, &client->requests);
  weir_post(client->adapter, &request->descriptor, work);
  return 0;
}

// ---- Outcomes

static int hand_over(struct weir_adapter* adapter, const struct request* request) {
  const struct weir_work* work = request->descriptor.work;
  struct weir_work __user* users = u64_to_user_ptr(request->user.work);
  if (work->operation == WEIR_WORK_RECEIVE && request->copy != NULL) {
    dma_sync_single_for_cpu(adapter->device, request->copy_address, request->copy_bytes, DMA_BIDIRECTIONAL);
    const u32 bytes = min(work->outcome.length, request->copy_bytes);
    if (copy_to_user(u64_to_user_ptr(request->user.buffer), request->copy, bytes) != 0) return -EFAULT;
  }
  // Another thread may be watching the status.
  if (copy_to_user(&users->outcome, &work->outcome, offsetof(struct weir_work_outcome, status)) != 0) return -EFAULT;
  smp_wmb();
  return put_user(work->outcome.status, &users->outcome.status);
}

static int hand_over_all(struct client* client) {
  struct request *request = NULL, *next = NULL;
  guard(mutex)(&client->lock);
  list_for_each_entry_safe(request, next, &client->requests, link) {
    if (!weir_is_done(&request->descriptor)) continue;
    const int error = hand_over(client->adapter, request);
    weir_note_done(&client->errands, request->descriptor.work);
    list_del(&request->link);
    free_request(client->adapter, request);
    WRITE_ONCE(client->outcomes, client->outcomes + 1);
    if (error != 0) return error;
  }
  return 0;
}

// Each interrupt wakes every thread that waits here, so one that finds its outcome taken by another still returns.
static long weir_file_collect(struct client* client, struct weir_device_collect* collect) {
  DEFINE_WAIT_FUNC(wait, woken_wake_function);
  ktime_t deadline = ktime_add_safe(ktime_get(), min_t(u64, collect->timeout_ns, KTIME_MAX));
  int error = 0;
  add_wait_queue(&client->adapter->completions, &wait);
  while ((error = hand_over_all(client)) == 0 && READ_ONCE(client->outcomes) == collect->outcomes &&
         ktime_before(ktime_get(), deadline) && !signal_pending(current)) {
    set_current_state(TASK_INTERRUPTIBLE);
    if ((wait.flags & WQ_FLAG_WOKEN) == 0)
      schedule_hrtimeout(collect->timeout_ns == U64_MAX ? NULL : &deadline, HRTIMER_MODE_ABS);
    __set_current_state(TASK_RUNNING);
    smp_store_mb(wait.flags, wait.flags & ~WQ_FLAG_WOKEN);
  }
  remove_wait_queue(&client->adapter->completions, &wait);
  collect->outcomes = READ_ONCE(client->outcomes);
  return error;
}

// Readable once there is an outcome to collect.
static __poll_t weir_file_poll(struct file* file, poll_table* table) {
  struct client* client = file->private_data;
  struct request* request = NULL;
  poll_wait(file, &client->adapter->completions, table);
  guard(mutex)(&client->lock);
  list_for_each_entry(request, &client->requests, link) {
    if (weir_is_done(&request->descriptor)) return EPOLLIN;
  }
  return 0;
}

// ---- The file

static long weir_file_ioctl(struct file* file, unsigned int command, unsigned long argument) {
  struct client* client = file->private_data;
  struct weir_adapter* adapter = client->adapter;
  union {
    struct weir_device_facts facts;
    struct weir_device_post post;
    struct weir_device_collect collect;
    struct weir_device_streams streams;
  } data = {};
  if (current->mm != client->owner) return -EPERM;
  if (_IOC_SIZE(command) > sizeof data) return -ENOTTY;
  if (copy_from_user(&data, (void __user*)argument, _IOC_SIZE(command)) != 0) return -EFAULT;
  long error = 0;
  switch (command) {
    case WEIR_DEVICE_POST:
      return weir_file_post(client, data.post);
    case WEIR_DEVICE_FACTS:
      data.facts = (struct weir_device_facts){adapter->node, adapter->mtu, adapter->is_active_nic};
      break;
    case WEIR_DEVICE_COLLECT:
      error = weir_file_collect(client, &data.collect);
      break;
    case WEIR_DEVICE_COUNT_STREAMS:
      if (data.streams.reader >= WEIR_MAX_NODES) return -EINVAL;
      mutex_lock(&client->lock);
      data.streams.before = adapter->streams_opened[data.streams.reader];
      adapter->streams_opened[data.streams.reader] += data.streams.more;
      mutex_unlock(&client->lock);
      break;
    default:
      return -ENOTTY;
  }
  return copy_to_user((void __user*)argument, &data, _IOC_SIZE(command)) != 0 ? -EFAULT : error;
}

static int weir_file_mmap(struct file* file, struct vm_area_struct* area) {
  struct client* client = file->private_data;
  struct device* device = client->adapter->device;
  const size_t bytes = area->vm_end - area->vm_start;
  if ((area->vm_flags & VM_SHARED) == 0 || area->vm_pgoff != 0 || bytes > WEIR_DEVICE_MOST_BYTES) return -EINVAL;
  struct mapping* mapping = kmalloc(sizeof *mapping, GFP_KERNEL);
  if (mapping == NULL) return -ENOMEM;
  *mapping = (struct mapping){.start = area->vm_start, .bytes = bytes};
  mapping->memory = dma_alloc_coherent(device, bytes, &mapping->address, GFP_KERNEL | __GFP_NOWARN);
  if (mapping->memory == NULL) {
    kfree(mapping);
    return -ENOMEM;
  }
  // The newest comes first, as it may lie where an older one was unmapped.
  scoped_guard(spinlock, &client->mappings_lock) list_add(&mapping->link, &client->mappings);
  return dma_mmap_coherent(device, area, mapping->memory, mapping->address, bytes);
}

// Queues and the names of streams belong to the node, so two processes could take each other's replies.
static int weir_file_open(struct inode* inode, struct file* file) {
  struct weir_adapter* adapter = container_of(file->private_data, struct weir_adapter, file);
  struct client* client = kzalloc(sizeof *client, GFP_KERNEL);
  if (client == NULL) return -ENOMEM;
  const bool may_wait = (file->f_flags & O_NONBLOCK) == 0;
  if ((may_wait ? down_interruptible(&adapter->file_is_free) : down_trylock(&adapter->file_is_free)) != 0) {
    kfree(client);
    return may_wait ? -ERESTARTSYS : -EBUSY;
  }
  client->adapter = adapter;
  client->owner = current->mm;
  mutex_init(&client->lock);
  spin_lock_init(&client->mappings_lock);
  INIT_LIST_HEAD(&client->requests);
  INIT_LIST_HEAD(&client->mappings);
  INIT_LIST_HEAD(&client->errands.streams);
  xa_init(&client->errands.queues);
  file->private_data = client;
  return 0;
}

static void unregister_regions(struct client* client) {
  struct weir_descriptor descriptor;
  unsigned long region = 0;
  weir_descriptor_alloc_patiently(client->adapter, &descriptor);
  for_each_set_bit(region, client->regions, WEIR_HOST_REGIONS) {
    weir_post(client->adapter, &descriptor,
              (struct weir_work){.header.tag = region, .operation = WEIR_WORK_REGISTER, .buffer = descriptor.address});
    weir_withdraw_patiently(client->adapter, &descriptor);
  }
  weir_descriptor_free(client->adapter, &descriptor);
}

// The process's handlers may use its memory until they return. What the adapter may still use is never freed.
static void close_client(struct work_struct* closing) {
  struct weir_adapter* adapter = container_of(closing, struct weir_adapter, closing);
  struct client* client = adapter->closed;
  struct request *request = NULL, *next_request = NULL;
  // The last first, or a later receive could take the place of an earlier one.
  list_for_each_entry_reverse(request, &client->requests, link) {
    if (request->descriptor.work->operation != WEIR_WORK_RECEIVE) continue;
    // A handler may wait for its stream in the middle of a message, but a storage node's answers must be counted.
    const bool is_users = request->descriptor.work->header.tag < WEIR_USER_QUEUES;
    is_users ? (void)weir_withdraw(adapter, &request->descriptor)
             : weir_withdraw_patiently(adapter, &request->descriptor);
    weir_note_done(&client->errands, request->descriptor.work);
  }
  weir_finish_errands(adapter, &client->errands);
  list_for_each_entry_safe(request, next_request, &client->requests, link) {
    if (weir_withdraw(adapter, &request->descriptor)) free_request(adapter, request);
  }
  unregister_regions(client);
  struct mapping *mapping = NULL, *next_mapping = NULL;
  list_for_each_entry_safe(mapping, next_mapping, &client->mappings, link) {
    dma_free_coherent(adapter->device, mapping->bytes, mapping->memory, mapping->address);
    kfree(mapping);
  }
  kfree(client);
  up(&adapter->file_is_free);
}

// The process need not wait for that, but the next one does.
static int weir_file_release(struct inode* inode, struct file* file) {
  struct client* client = file->private_data;
  client->adapter->closed = client;
  queue_work(system_unbound_wq, &client->adapter->closing);
  return 0;
}

static const struct file_operations weir_file_operations = {
    .owner = THIS_MODULE,
    .open = weir_file_open,
    .release = weir_file_release,
    .unlocked_ioctl = weir_file_ioctl,
    .poll = weir_file_poll,
    .mmap = weir_file_mmap,
};

int weir_file_start(struct weir_adapter* adapter) {
  adapter->streams_opened = devm_kcalloc(adapter->device, WEIR_MAX_NODES, sizeof(u64), GFP_KERNEL);
  if (adapter->streams_opened == NULL) return -ENOMEM;
  INIT_WORK(&adapter->closing, close_client);
  sema_init(&adapter->file_is_free, 1);
  adapter->file = (struct miscdevice){
      .minor = MISC_DYNAMIC_MINOR, .name = "weir", .fops = &weir_file_operations, .parent = adapter->device};
  return weir_errands_start(adapter) ?: misc_register(&adapter->file);
}

void weir_file_stop(struct weir_adapter* adapter) {
  misc_deregister(&adapter->file);
  flush_work(&adapter->closing);
}
