weir_add_rust_handler(handler .)
