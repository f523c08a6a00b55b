weir_add_handler(handler handler.c OPTIONS -Wall -Wextra)
