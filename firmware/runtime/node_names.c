#include <stdio.h>

#include <weir/common.h>

weir_node weir_node_named(const char* name) {
  weir_node node = 0;
  if (weir_find_node(name, &node)) return node;
  fputs("the system has no node called ", stderr);
  weir_fail(name);
}
