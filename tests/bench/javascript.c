// Runs a script in Duktape, a JavaScript engine of 100,000 lines, from Debian's duktape-dev.
#include <duktape.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 10
#endif

static const char script[] =
    "(function (rounds) {"
    "  var state = 1, sum = 0;"
    "  function next() { return state = (state * 75 + 74) % 65537; }"
    "  function tree(depth) { return depth ? {left: tree(depth - 1), right: tree(depth - 1)} : {leaf: next()}; }"
    "  function total(node) { return node.left ? total(node.left) + total(node.right) : node.leaf; }"
    "  for (var round = 0; round < rounds; round++) {"
    "    var words = [], counts = {};"
    "    for (var i = 0; i < 300; i++) words.push('flow-' + (next() % 200).toString(16) + ':' + next());"
    "    words.sort().join(' ').replace(/flow-([0-9a-f]+)/g, function (all, key) { counts[key] = (counts[key] | 0) + "
    "1; });"
    "    sum = (sum * 31 + Object.keys(counts).length + total(JSON.parse(JSON.stringify(tree(7))))) % 1000003;"
    "  }"
    "  return sum;"
    "})";

int main(void) {
  duk_context* context = duk_create_heap_default();
  duk_eval_string(context, script);
  duk_push_int(context, SCALE);
  duk_call(context, 1);
  printf("javascript %d\n", (int)duk_get_int(context, -1));
  return 0;
}
