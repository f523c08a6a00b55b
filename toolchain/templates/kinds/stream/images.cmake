weir_add_handler(handler handler.c OPTIONS -Wall -Wextra)
weir_add_host_program(host host.c OPTIONS -Wall -Wextra)
