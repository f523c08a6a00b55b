"""The network headers and inet_*(), against those of this machine's glibc and Linux."""

import random
import re
import struct

import pytest
from support.projects import must
from support.user_project import HOST, SYSTEM, compile_as

# The fields of each struct. Linux's headers and glibc's cannot all be in one program.
FAMILIES = {
    "arpa/inet netinet/in netinet/ip netinet/ip6 netinet/tcp netinet/udp netinet/ip_icmp netinet/if_ether net/ethernet "
    "net/if_arp endian sys/socket": {
        "ether_header": "ether_dhost[5] ether_shost[0] ether_type",
        "ether_addr": "ether_addr_octet[5]",
        "ether_arp": "arp_hrd arp_pro arp_hln arp_pln arp_op arp_sha[0] arp_spa[0] arp_tha[0] arp_tpa[3]",
        "in6_addr": "s6_addr[15] s6_addr16[3] s6_addr32[2]",
        "ip": "ip_hl ip_v ip_tos ip_len ip_id ip_off ip_ttl ip_p ip_sum ip_src.s_addr ip_dst.s_addr",
        "ip6_hdr": "ip6_vfc ip6_flow ip6_plen ip6_nxt ip6_hlim ip6_hops ip6_src.s6_addr[0] ip6_dst.s6_addr32[3]",
        "ip6_ext": "ip6e_nxt ip6e_len",
        "ip6_hbh": "ip6h_nxt ip6h_len",
        "ip6_dest": "ip6d_nxt ip6d_len",
        "ip6_rthdr": "ip6r_nxt ip6r_len ip6r_type ip6r_segleft",
        "ip6_frag": "ip6f_nxt ip6f_reserved ip6f_offlg ip6f_ident",
        "tcphdr": "th_sport th_dport th_seq th_ack th_x2 th_off th_flags th_win th_sum th_urp res2",
        "udphdr": "uh_sport uh_dport uh_ulen uh_sum",
        "icmp": "icmp_type icmp_code icmp_cksum icmp_pptr icmp_gwaddr.s_addr icmp_void icmp_id icmp_seq icmp_pmvoid "
        "icmp_nextmtu icmp_ip.ip_ttl icmp_mask icmp_data[0] icmp_otime icmp_rtime icmp_ttime",
    },
    "linux/if_ether linux/in linux/in6 linux/ip linux/ipv6 linux/tcp linux/udp linux/icmp": {
        "ethhdr": "h_dest[0] h_source[5] h_proto",
        "iphdr": "ihl version tos tot_len id frag_off ttl protocol check saddr daddr",
        "ipv6hdr": "priority version flow_lbl[2] payload_len nexthdr hop_limit saddr.s6_addr32[1] daddr.s6_addr[9]",
        "ipv6_opt_hdr": "nexthdr hdrlen",
        "ipv6_rt_hdr": "nexthdr hdrlen type segments_left",
        "tcphdr": "source dest seq ack_seq res1 doff fin syn rst psh ack urg ece cwr window check urg_ptr",
        "udphdr": "source dest len check",
        "icmphdr": "type code checksum un.echo.id un.echo.sequence un.gateway un.frag.mtu",
    },
}

SHOW = """
#include <stdio.h>
#include <string.h>
#define FIELD(type, field) { \\
  struct type one; memset(&one, 0, sizeof one); one.field--; printf(#type "." #field " "); \\
  for (size_t i = 0; i < sizeof one; i++) printf("%02x", ((unsigned char*)&one)[i]); \\
  puts(""); }
#define VALUE(name) printf(#name " %lld\\n", (long long)(name));
"""


def native(weir, source):
    must("gcc", "-w", weir.write("native.c", source), "-o", weir.folder / "native")
    return must(weir.folder / "native")


def on_weir(weir, source):
    compile_as(weir, "bare32", "guest", source)
    return weir("exec", "guest.elf").ok().stdout


def test_every_field_and_constant_is_as_in_glibc_and_linux(weir, build_dir):
    folder = build_dir / "share/weir/include/weir/net"
    ours = "".join(path.read_text() for path in folder.rglob("*.h"))
    constants = {name for name in re.findall(r"#define ([A-Z]\w+) [\w(]", ours) if not name.startswith("WEIR")}
    unseen = set(constants)
    for headers, structs in FAMILIES.items():
        includes = "".join(f"#include <{name}.h>\n" for name in headers.split())
        theirs = set(re.findall(r"\w+", must("gcc", "-E", "-dD", "-", input=includes)))
        lines = [f"FIELD({name}, {field})" for name, fields in structs.items() for field in fields.split()]
        lines += [f"VALUE({name})" for name in sorted(constants & theirs)]
        unseen -= theirs
        source = includes + SHOW + "int main(void) {\n" + "\n".join(lines) + "\n}"
        assert on_weir(weir, source).splitlines() == native(weir, source).splitlines()
    assert not unseen


@pytest.mark.parametrize("flags", [["-xc", "-std=c11"], ["-xc++"], ["--clang", "-xc"], ["--clang", "-xc++"]])
def test_the_headers_compile_together_and_each_alone(weir, build_dir, flags):
    folder = build_dir / "share/weir/include/weir/net"
    includes = [f"#include <{path.relative_to(folder)}>\n" for path in sorted(folder.rglob("*.h"))]
    files = [weir.write(f"{n}.txt", text + "int something;\n") for n, text in enumerate([*includes, "".join(includes)])]
    weir("cc", "--target=handler", *flags, "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", *files).ok()


def test_a_projects_own_header_comes_first(weir):
    weir.write("own/netinet/ip.h", "int own;")
    weir("cc", "--target=handler", "-Iown", "-c", weir.write("a.c", "#include <netinet/ip.h>\nint* p = &own;")).ok()


def test_addresses_are_read_and_written_as_glibc_does(weir):
    chance = random.Random(20)
    groups = ["0", "0", "0", "1", "ffff", "Ab", "0000", "12345", "", "1.2.3.4"]
    numbers = [
        "0",
        "1",
        "255",
        "256",
        "010",
        "08",
        "0x1F",
        "0x",
        "65535",
        "16777216",
        "4294967295",
        "4294967296",
        "",
        "7 x",
    ]
    texts = [":".join(chance.choices(groups, k=chance.randint(2, 9))) for _ in range(1500)]
    texts += [":".join(chance.choices(groups[:6], k=8)) for _ in range(300)]
    texts += [".".join(chance.choices(numbers, k=chance.randint(1, 5))) for _ in range(700)]
    texts += ["::", "::1", "1::", "::ffff:1.2.3.4", "::1.2.3.4", "1:2:3:4:5:6:7::", "192.0.2.255", "9" * 30]
    source = """#include <arpa/inet.h>
#include <stdio.h>
static const char* const texts[] = {TEXTS};
int main(void) {
  for (unsigned i = 0; i < sizeof texts / sizeof *texts; i++) {
    struct in6_addr six;
    struct in_addr four;
    char text[INET6_ADDRSTRLEN];
    printf("%s", texts[i]);
    if (inet_pton(AF_INET6, texts[i], &six)) {
      printf(" %s %d%d%d%d", inet_ntop(AF_INET6, &six, text, sizeof text), IN6_IS_ADDR_UNSPECIFIED(&six),
             IN6_IS_ADDR_LOOPBACK(&six), IN6_IS_ADDR_V4MAPPED(&six), IN6_IS_ADDR_MULTICAST(&six));
    }
    if (inet_pton(AF_INET, texts[i], &four)) printf(" fits %d", inet_ntop(AF_INET, &four, text, 10) != NULL);
    if (inet_aton(texts[i], &four)) printf(" loosely %s", inet_ntoa(four));
    printf(" %lx\\n", (unsigned long)ntohl(inet_addr(texts[i])));
  }
}""".replace("TEXTS", ",".join(f'"{text}"' for text in texts))
    assert on_weir(weir, source).splitlines() == native(weir, source).splitlines()


REWRITE = """
#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <stdio.h>
#include <string.h>
#include <weir/handler.h>
WEIR_HANDLER(run, void) {
  for (int shift = 0; shift < 4; shift++) {
    struct ethhdr* ethernet = (struct ethhdr*)(weir_stream() + shift + weir_mtu() - 28);
    struct iphdr* ip = (struct iphdr*)(ethernet + 1);
    *ip = (struct iphdr){.version = 4, .ihl = 5, .ttl = 64, .saddr = inet_addr("192.0.2.1")};
    ip->daddr = htonl(ntohl(ip->saddr) + weir_cpus());
    uint32_t sum = 0;
    for (int i = 0; i < 10; i++) sum += ((uint16_t*)ip)[i];
    ip->check = ~(sum + (sum >> 16));
    for (int i = 0; i < 20; i++) printf("%02x", ((uint8_t*)ip)[i]);
    puts("");
  }
  weir_release_all();
  weir_reply(0, 0);
}
"""


@pytest.mark.parametrize("flags", [[], ["--clang"]])
def test_a_header_works_at_any_address_even_across_two_buffers(weir, flags):
    compile_as(weir, "host", "host", HOST)
    compile_as(weir, "handler", "handler", REWRITE, *flags)
    lines = weir.run(weir.write("system.yaml", SYSTEM), {"host0.args": "run+"}).ok().stdout.split()
    assert len(lines) == 4
    for header in map(bytes.fromhex, lines):
        assert header[12:] == bytes([192, 0, 2, 1, 192, 0, 2, 2])
        assert sum(struct.unpack(">10H", header)) % 0xFFFF == 0
