// How a handler calls the kernel: `ecall`, with the number in a7, arguments in a0 to a2, and the result in a0.
// Assembly includes this too.
#pragma once

#define CALL_RETURN 0        // the handler is done
#define CALL_PUT 1           // a character, and whether it goes to stderr
#define CALL_GROW 2          // adds this many bytes to the image's heap; gives their address, or -1
#define CALL_ABORT 3         // an exit code
#define CALL_METRIC 4        // a name, and the low and high words of an amount
#define CALL_REFUSE 5        // a text that says what is wrong with the user's input, and its length
#define CALL_FIND_NODE 6     // a name; gives its ID, or -1
#define CALL_FIND_HANDLER 7  // a name and its length; gives its ID on this node, or -1
