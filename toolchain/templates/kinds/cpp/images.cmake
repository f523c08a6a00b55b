weir_add_handler(handler handler.cpp OPTIONS -std=c++20 -Wall -Wextra)
weir_add_host_program(host host.cpp OPTIONS -std=c++20 -Wall -Wextra)
