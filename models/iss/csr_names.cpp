#include "iss/csr_names.hpp"

#include "iss/pmp.hpp"

namespace weir::iss {

const std::map<unsigned, std::string>& csr_names() {
  static const std::map<unsigned, std::string> kNames = [] {
    std::map<unsigned, std::string> names{
        {0x001, "fflags"},     {0x002, "frm"},           {0x003, "fcsr"},      {0x300, "mstatus"},
        {0x301, "misa"},       {0x304, "mie"},           {0x305, "mtvec"},     {0x306, "mcounteren"},
        {0x310, "mstatush"},   {0x320, "mcountinhibit"}, {0x340, "mscratch"},  {0x341, "mepc"},
        {0x342, "mcause"},     {0x343, "mtval"},         {0x344, "mip"},       {0xb00, "mcycle"},
        {0xb02, "minstret"},   {0xb80, "mcycleh"},       {0xb82, "minstreth"}, {0xc00, "cycle"},
        {0xc01, "time"},       {0xc02, "instret"},       {0xc80, "cycleh"},    {0xc81, "timeh"},
        {0xc82, "instreth"},   {0xf11, "mvendorid"},     {0xf12, "marchid"},   {0xf13, "mimpid"},
        {0xf14, "mhartid"},    {0x100, "sstatus"},       {0x104, "sie"},       {0x105, "stvec"},
        {0x106, "scounteren"}, {0x10a, "senvcfg"},       {0x140, "sscratch"},  {0x141, "sepc"},
        {0x142, "scause"},     {0x143, "stval"},         {0x144, "sip"},       {0x14d, "stimecmp"},
        {0x15d, "stimecmph"},  {0x180, "satp"},          {0x302, "medeleg"},   {0x303, "mideleg"},
        {0x30a, "menvcfg"},    {0x31a, "menvcfgh"}};
    for (unsigned i = 0; i < Pmp::kEntries / 4; ++i) names[0x3a0 + i] = "pmpcfg" + std::to_string(i);
    for (unsigned i = 0; i < Pmp::kEntries; ++i) names[0x3b0 + i] = "pmpaddr" + std::to_string(i);
    return names;
  }();
  return kNames;
}

}  // namespace weir::iss
