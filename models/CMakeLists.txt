weir_library(base)
weir_library(tlm USES base LINK PkgConfig::SystemC)
