#include "iss/missing_extension.hpp"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <vector>

#include "iss/extensions.hpp"
#include "iss/instruction.hpp"

namespace weir::iss {
namespace {

struct Unmodelled {
  std::string_view extension;
  std::string_view instruction;
  uint32_t fixed;
  uint32_t match;
};

// Of the well-known extensions that no core here has. The first row that matches wins.
// clang-format off
constexpr auto kUnmodelled = std::to_array<Unmodelled>({
    {"Zksed", "sm4ed", 0x3e00707f, 0x30000033},            {"Zksed", "sm4ks", 0x3e00707f, 0x34000033},
    {"Zksh", "sm3p0", 0xfff0707f, 0x10801013},             {"Zksh", "sm3p1", 0xfff0707f, 0x10901013},
    {"Zicbom", "cbo.inval", 0xfff07fff, 0x0000200f},       {"Zicbom", "cbo.clean", 0xfff07fff, 0x0010200f},
    {"Zicbom", "cbo.flush", 0xfff07fff, 0x0020200f},
    {"Zicboz", "cbo.zero", 0xfff07fff, 0x0040200f},
    {"Zacas", "amocas", 0xf800007f, 0x2800002f},
    {"Zabha", "an atomic operation on 1 or 2 bytes", 0x0000607f, 0x0000002f},
    {"Zcmp", "cm.push", 0x0000ff03, 0x0000b802},           {"Zcmp", "cm.pop", 0x0000ff03, 0x0000ba02},
    {"Zcmp", "cm.popretz", 0x0000ff03, 0x0000bc02},        {"Zcmp", "cm.popret", 0x0000ff03, 0x0000be02},
    {"Zcmp", "cm.mvsa01", 0x0000fc63, 0x0000ac22},         {"Zcmp", "cm.mva01s", 0x0000fc63, 0x0000ac62},
    {"Zfa", "fli", 0xf9f0707f, 0xf0100053},                {"Zfa", "fminm", 0xf800707f, 0x28002053},
    {"Zfa", "fmaxm", 0xf800707f, 0x28003053},              {"Zfa", "fround", 0xf9f0007f, 0x40400053},
    {"Zfa", "froundnx", 0xf9f0007f, 0x40500053},           {"Zfa", "fleq", 0xf800707f, 0xa0004053},
    {"Zfa", "fltq", 0xf800707f, 0xa0005053},               {"Zfa", "fcvtmod.w.d", 0xfff0707f, 0xc2801053},
    {"Zfa", "fmvh.x.d", 0xfff0707f, 0xe2100053},           {"Zfa", "fmvp.d.x", 0xfe00707f, 0xb2000053},
    {"Zfh", "flh", 0x0000707f, 0x00001007},                {"Zfh", "fsh", 0x0000707f, 0x00001027},
    {"Zfh", "fcvt", 0xfdf0007f, 0x40200053},
    {"Zfh", "a half-precision operation", 0x0600007f, 0x04000053},
    {"Zfh", "a half-precision multiply-add", 0x06000073, 0x04000043},
    {"Q", "flq", 0x0000707f, 0x00004007},                  {"Q", "fsq", 0x0000707f, 0x00004027},
    {"Q", "fcvt", 0xfdf0007f, 0x40300053},                 {"Q", "a quad-precision operation", 0x0600007f, 0x06000053},
    {"Q", "a quad-precision multiply-add", 0x06000073, 0x06000043},
    {"V", "vsetvli", 0x8000707f, 0x00007057},              {"V", "vsetivli", 0xc000707f, 0xc0007057},
    {"V", "vsetvl", 0xfe00707f, 0x80007057},               {"V", "a vector operation", 0x0000007f, 0x00000057},
    {"V", "a vector load", 0x0000007f, 0x00000007},        {"V", "a vector store", 0x0000007f, 0x00000027},
    {"V", "an access to a vector CSR", 0xff80007f, 0x00800073},
    {"V", "an access to a vector CSR", 0xffc0007f, 0xc2000073},
    {"H", "hfence.vvma", 0xfe007fff, 0x22000073},          {"H", "hfence.gvma", 0xfe007fff, 0x62000073},
    {"H", "a hypervisor's load or store", 0xf000707f, 0x60004073},
});
// clang-format on

// The ISA string of a core with these features more.
std::string isa_text(const Isa& isa, uint32_t added) {
  std::string text = fmt::format("rv{}i", isa.xlen());
  for (const auto& [name, features, is_shorthand] : kExtensions) {
    if (features != kI && !is_shorthand && isa.has(features & ~added))
      text += fmt::format("{}{}", name.size() > 1 ? "_" : "", name);
  }
  return text;
}

bool runs_on(uint32_t bits, const Isa& isa) {
  const Instruction instruction = decode(bits, isa);
  const bool uses_float_csr =
      instruction.timing_class() == TimingClass::csr && instruction.imm >= 1 && instruction.imm <= 3;
  return instruction.opcode != Opcode::illegal && (!uses_float_csr || isa.has(kF));
}

// The fewest features that the core must gain to run it, or 0 if none help.
uint32_t features_needed(uint32_t bits, const Isa& isa) {
  const auto runs_with = [&](uint32_t added) { return runs_on(bits, Isa(isa_text(isa, added))); };
  uint32_t added = ~0U;
  if (!runs_with(added)) return 0;
  for (uint32_t feature = 1; feature != 0; feature <<= 1) {
    if (runs_with(added & ~feature)) added &= ~feature;
  }
  return added;
}

// Such as "the extension Zbb". One that another brings with it, as D does F, is left out.
std::string names_of(uint32_t needed) {
  const auto is_needed = [needed](const Extension& any) {
    return !any.is_shorthand && (std::bit_floor(any.features) & needed) != 0;
  };
  std::vector<std::string> names;
  for (const Extension& extension : kExtensions) {
    const auto brings_it = [&](const Extension& other) {
      return is_needed(other) && other.features > extension.features && (extension.features & ~other.features) == 0;
    };
    if (!is_needed(extension) || std::ranges::any_of(kExtensions, brings_it)) continue;
    const std::string_view name = extension.name;
    names.push_back(static_cast<char>(std::toupper(name[0])) + std::string(name.substr(1)));
  }
  std::string text = names.size() == 1 ? "the extension " : "the extensions ";
  for (const std::string& name : names) text += name + (&name != &names.back() ? " and " : "");
  return text;
}

}  // namespace

std::string explain_missing_extension(uint32_t bits, uint64_t pc, const Isa& isa, std::string_view setting) {
  const auto* other =
      std::ranges::find_if(kUnmodelled, [&](const Unmodelled& row) { return (bits & row.fixed) == row.match; });
  if (const uint32_t needed = features_needed(bits, isa); needed != 0) {
    const std::string wider = isa_text(isa, needed);
    // Zcmp has taken over the encodings of compressed stores of doubles.
    const bool is_ambiguous = other != kUnmodelled.end() && other->extension == "Zcmp";
    return fmt::format("`{}` needs {}, which the core lacks; set {} to {}, or compile without it{}",
                       disassemble(decode(bits, Isa(wider)), pc), names_of(needed), setting, wider,
                       is_ambiguous
                           ? fmt::format(". It may also be `{}` of Zcmp, which Weir does not model", other->instruction)
                           : "");
  }
  // A core that has the instruction may still refuse it, as when its floating point is off.
  const Instruction known = decode(bits, isa);
  if (other == kUnmodelled.end() || (known.opcode != Opcode::illegal && known.timing_class() != TimingClass::csr))
    return "";
  const char* quote = other->instruction.find(' ') == std::string_view::npos ? "`" : "";
  return fmt::format("{0}{1}{0} needs the extension {2}, which Weir does not model; compile without it", quote,
                     other->instruction, other->extension);
}

}  // namespace weir::iss
