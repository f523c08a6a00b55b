// What the two halves of the kernel's SeaStar driver share.
#pragma once

#include <weir/seastar/mailbox.h>

#include "kernel.h"

extern struct seastar_kernel_memory nic_memory;

void nic_submit(struct seastar_command command);

void driver_event(const struct seastar_event* event);
// Whether messages wait for their turn to be sent.
bool driver_is_busy(void);
