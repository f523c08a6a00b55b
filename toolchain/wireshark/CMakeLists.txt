configure_file(weir.lua "${WEIR_SHIPPED}/wireshark/weir.lua" COPYONLY)
install(FILES weir.lua DESTINATION share/weir/wireshark)
