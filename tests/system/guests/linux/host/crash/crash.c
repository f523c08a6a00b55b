// A module that follows a null pointer as it is loaded.
#include <linux/module.h>

static int* volatile nothing;

static noinline int follow_nothing(void) { return *nothing; }

static int crash_start(void) { return follow_nothing() + 1; }
module_init(crash_start);

MODULE_DESCRIPTION("Crashes");
MODULE_LICENSE("GPL");
