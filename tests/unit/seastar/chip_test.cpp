#include "unit/seastar/cards.hpp"

namespace weir::seastar {
namespace {

// Between two neighbours' engines: three links, each with its credits and a packet that waits for one.
constexpr int kOnTheWay = (1 + 4) + (1 + 8) + (1 + 4);
constexpr Picos kAccess = 8ns;
constexpr Picos kOneWay = 450ns;
constexpr Picos kLink{50'600};
constexpr Picos k64Bytes{26'667};  // on HyperTransport
constexpr std::uint32_t kReceived = WEIR_SEASTAR_DONE_RECEIVE;

constexpr std::uint32_t failed(std::uint32_t status) { return kReceived | status << 24; }

}  // namespace

TEST_CASE("An answer leaves at once, and a short message after a round trip to host memory") {
  Cards cards(2);
  cards[0].fill(0, 200);
  cards[0].send(1, 64, {{1, 48}, {101, 16}}, 7);
  cards[0].answer(1, 0xabcdef01);
  const auto has_header = [&] { return cards[1].shows(WEIR_SEASTAR_HEADER_WAITS); };

  CHECK(cards.happens_at(kAccess + kLink, has_header));
  const weir_seastar_header answer = cards[1].take_header();
  CHECK(answer.label == 0xabcdef01);
  CHECK(answer.channel == WEIR_SEASTAR_CONTROL_CHANNEL);

  CHECK(cards.happens_at(kAccess + 2 * kOneWay + k64Bytes + kLink, has_header));
  const weir_seastar_header header = cards[1].take_header();
  CHECK(header.stream == WEIR_SEASTAR_NO_BODY);
  CHECK(header.status == WEIR_SEASTAR_OK);
  CHECK(std::vector(header.bytes, header.bytes + 48) == cards[0].at(1, 48));
  CHECK(std::vector(header.bytes + 48, header.bytes + 64) == cards[0].at(101, 16));
  CHECK(cards[0].take_done() == 7);
  CHECK(cards[0].take_done() == 0);
}

TEST_CASE("A body moves at the engines' rate, and an interrupt follows its data") {
  Cards cards(2);
  cards[0].fill(0, 688);
  cards[0].send(1, 48, {{0, 688}}, 1);
  cards.run_until(kAccess + 2 * kOneWay + k64Bytes + kLink);
  const weir_seastar_header header = cards[1].take_header();
  CHECK(header.body_bytes == 640);
  cards[1].direct(header.stream, 0, {{1000, 640}}, 2);

  // The last three packets wait for the third read, which is asked for 512 ns after the first.
  const Picos last_leaves = kAccess + 2 * kOneWay + k64Bytes + 512ns + 2 * 64ns;
  CHECK(cards.happens_at(last_leaves, [&] { return cards[0].take_done() == 1; }));
  CHECK(cards.happens_at(last_leaves + kLink, [&] { return cards[1].take_done() == (kReceived | 2); }));
  cards[1].core.write(WEIR_SEASTAR_INTERRUPT, WEIR_SEASTAR_INTERRUPT_RECEIVE);

  const Picos last_lands = last_leaves + kLink + k64Bytes + kOneWay;
  CHECK(cards.happens_at(last_lands, [&] { return cards[1].at(1000, 640) == cards[0].at(48, 640); }));
  HyperTransport& link = cards[1].chip.hypertransport();
  CHECK(cards.happens_at(last_lands + Picos{3'334}, [&] { return link.interrupt.level(); }));
  CHECK(link.claim() == WEIR_SEASTAR_INTERRUPT_RECEIVE);
  CHECK_FALSE(link.interrupt.level());
}

TEST_CASE("A body is gathered and scattered by lists, and what is not wanted is dropped") {
  Cards cards(1);
  Card& card = cards[0];
  card.fill(0, 1000);
  const std::array<weir_seastar_piece, 3> list{{{WEIR_RAM_BASE + 501, 99}, {0, 0}, {WEIR_RAM_BASE + 3, 200}}};
  card.memory->load(2000, Card::bytes_of(list));
  weir_seastar_send command{0, WEIR_SEASTAR_DATA_CHANNEL, 48, 0, 0, Card::dma_of({{700, 49}})};
  command.dma.list = WEIR_RAM_BASE + 2000;
  command.dma.list_count = list.size();
  card.command(WEIR_SEASTAR_SEND, command);

  // The list's 24 bytes take 10 ns, and the first piece's 49 take 20.417 ns.
  CHECK(cards.happens_at(kAccess + 4 * kOneWay + 10ns + Picos{20'417},
                         [&] { return card.shows(WEIR_SEASTAR_HEADER_WAITS); }));
  card.direct(card.take_header().stream, 70, {{4001, 30}, {5003, 150}}, 9);
  cards.run_until(10us);
  CHECK(card.take_done() == (kReceived | 9));
  CHECK(card.at(4001, 30) == card.at(570, 30));
  CHECK(card.at(5003, 150) == card.at(3, 150));
  CHECK(card.at(4031, 1)[0] + card.at(5153, 1)[0] == 0);
}

TEST_CASE("A body with no command holds up data but not answers, and loses nothing") {
  Cards cards(2);
  cards[0].fill(0, 65536);
  cards[0].send(1, 0, {{0, 65536}}, 1);
  cards.run_until(100us);
  CHECK(cards.counter("node0.dma.send.packets") == 1 + 64 + kOnTheWay);  // a header, and the buffer
  cards[0].answer(1, 5);
  cards.run_until(101us);
  const weir_seastar_header header = cards[1].take_header();
  CHECK(cards[1].take_header().label == 5);

  cards[1].direct(header.stream, 0, {{0, 65536}}, 2);
  CHECK(cards.happens_at(101us + kAccess + 1023 * 64ns, [&] { return cards[1].take_done() == (kReceived | 2); }));
  cards.run_until(200us);
  CHECK(cards[1].at(0, 65536) == cards[0].at(0, 65536));
}

TEST_CASE("When the streams run out, a header comes without its body") {
  Cards cards(4, {{"node0.dma.receive.streams", "2"}});
  for (std::uint32_t from = 1; from < 4; ++from) {
    cards[from].fill(from, 1024);
    cards[from].send(0, 0, {{from, 1024}});
  }
  cards.run_until(10us);
  for (std::uint32_t from = 1; from < 3; ++from)
    cards[0].direct(cards[0].take_header().stream, 0, {{from << 12, 1024}}, from);
  const weir_seastar_header last = cards[0].take_header();
  CHECK(last.source == 3);
  CHECK(last.stream == WEIR_SEASTAR_NO_STREAM);

  cards.run_until(20us);
  for (std::uint32_t from = 1; from < 3; ++from) {
    CHECK(cards[0].take_done() == (kReceived | from));
    CHECK(cards[0].at(from << 12, 1024) == cards[from].at(from, 1024));
  }
  cards[3].send(0, 0, {{0, 1024}});
  cards.run_until(30us);
  CHECK(cards[0].take_header().stream < 2);
}

TEST_CASE("The end-to-end CRC catches corruption in a header and in a body") {
  Cards cards(2, {{"topology.link.corruption_rate", "1"}});
  cards[0].send(1, 48, {{0, 500}});
  cards.run_until(5us);
  const weir_seastar_header header = cards[1].take_header();
  CHECK(header.status == WEIR_SEASTAR_BAD_CRC);
  cards[1].direct(header.stream, 0, {{0, 452}}, 3);
  cards.run_until(10us);
  CHECK(cards[1].take_done() == (failed(WEIR_SEASTAR_BAD_CRC) | 3));
  CHECK(std::ranges::count(cards[1].at(0, 452), 0) == 452 - 8);  // a byte of each packet
}

TEST_CASE("A sender that goes down frees its stream, and a node that is off drops and forwards") {
  Cards cards(3);
  cards[1].chip.set_power(false);
  cards[0].send(1, 0, {{0, 640}});
  cards[0].send(2, 0, {{0, 65536}});
  cards.run_until(5us);
  CHECK(cards.counter("node1.dma.dropped") == 11);
  cards[2].direct(cards[2].take_header().stream, 0, {}, 4);
  cards[0].chip.set_power(false);
  CHECK(cards.run().findings.empty());
  CHECK(cards[2].take_done() == (failed(WEIR_SEASTAR_CUT_SHORT) | 4));
  CHECK(cards.counter("node2.dma.receive.open_streams") == 0);
}

TEST_CASE("A node whose answers pile up takes in no data until they drain") {
  Cards cards(2);
  for (int i = 0; i < 16 + kOnTheWay + 64; ++i) cards[0].answer(1, i);  // past the receive queue
  cards[1].send(0, 8, {{0, 8}});
  cards.run_until(10us);
  CHECK_FALSE(cards[0].shows(WEIR_SEASTAR_HEADER_WAITS));
  cards[1].take_header();
  cards.run_until(11us);
  CHECK(cards[0].shows(WEIR_SEASTAR_HEADER_WAITS));
}

TEST_CASE("The host's stores are posted, and its loads cost a round trip") {
  Cards cards(1);
  Card& card = cards[0];
  int wakes = 0;
  card.chip.wake = [&] { ++wakes; };
  card.host.write<std::uint64_t>(64, 0x1111);
  CHECK(card.host.delay == 0ns);
  card.host.write<std::uint64_t>(72, 0x2222);
  card.host.read<std::uint64_t>(72);
  CHECK(card.host.blocked());

  CHECK(cards.happens_at(kOneWay + 2 * Picos{3'334}, [&] { return card.scratch->peek(64, 1)[0] == 0x11; }));
  CHECK(card.core.read(WEIR_SEASTAR_EVENTS) >> 16 == 1);
  CHECK(wakes == 1);

  bool is_answered = false;
  card.wake_host = [&] { is_answered = true; };
  CHECK(cards.happens_at(2 * kOneWay + 3 * Picos{3'334}, [&] { return is_answered; }));  // both stores, and its 8 bytes
  CHECK(card.host.read<std::uint64_t>(72) == 0x2222);
}

TEST_CASE("A load from scratch memory sees it as it is when the request arrives") {
  Cards cards(1);
  Card& card = cards[0];
  card.host.read<std::uint8_t>(0);
  for (const auto& [time, value] : {std::pair{kOneWay - 1ns, 1}, {kOneWay + 1ns, 2}}) {
    cards.run_until(time);
    card.scratch->load(0, Card::bytes_of(static_cast<std::uint8_t>(value)));
  }
  cards.run_until(3 * kOneWay);
  CHECK(card.host.read<std::uint8_t>(0) == 1);
}

TEST_CASE("The firmware's writes to the host are posted, and its reads see them") {
  Cards cards(1);
  Card& card = cards[0];
  card.scratch->load(0, Card::bytes_of(std::array<std::uint8_t, 24>{1, 2, 3}));
  card.command(WEIR_SEASTAR_WRITE_HOST, weir_seastar_copy{WEIR_RAM_BASE + 50, WEIR_RAM_BASE, 24});
  CHECK(card.core.delay == kAccess);
  const auto is_read = [&] {
    card.command(WEIR_SEASTAR_READ_HOST, weir_seastar_copy{WEIR_RAM_BASE + 48, WEIR_RAM_BASE + 512, 12});
    return !card.core.blocked();
  };
  CHECK_FALSE(is_read());
  CHECK(cards.happens_at(kAccess + 10ns + kOneWay, [&] { return card.at(51, 1)[0] == 2; }));
  CHECK(cards.happens_at(kAccess + 10ns + 2 * kOneWay + 5ns, is_read));
  CHECK(card.scratch->peek(512, 12)[4] == 3);
}

TEST_CASE("A list with a piece outside host memory is a fault when it arrives") {
  Cards cards(1);
  cards[0].memory->load(0, Card::bytes_of(weir_seastar_piece{4, 8}));
  weir_seastar_send command{};
  command.dma.list = WEIR_RAM_BASE;
  command.dma.list_count = 1;
  cards[0].command(WEIR_SEASTAR_SEND, command);
  CHECK_THAT(cards.run().findings.at(0).what, contains("8 bytes at 0x4, which are not in host memory"));
}

TEST_CASE("The timer is due until it is written") {
  Cards cards(1);
  cards[0].core.write(WEIR_SEASTAR_TIMER, 700);
  CHECK(cards.happens_at(kAccess + 700ns, [&] { return cards[0].shows(WEIR_SEASTAR_TIMER_DUE); }));
  cards[0].core.write(WEIR_SEASTAR_TIMER, 0);
  CHECK_FALSE(cards[0].shows(WEIR_SEASTAR_TIMER_DUE));
}

TEST_CASE("A command that makes no sense is refused with its cause") {
  Cards cards(2);
  Card& card = cards[0];
  card.send(2, 0, {});
  CHECK_THAT(card.core.refusal(), contains("node 2, but there are 2"));
  card.send(1, 65, {});
  CHECK_THAT(card.core.refusal(), contains("65 bytes in a header packet"));
  card.take_header();
  CHECK_THAT(card.core.refusal(), contains("empty receive queue"));
  card.direct(0, 0, {}, 0);
  CHECK_THAT(card.core.refusal(), contains("stream 0"));
  card.core.write(WEIR_SEASTAR_SEND, WEIR_RAM_BASE + (1 << 20) - 4);
  CHECK_THAT(card.core.refusal(), contains("not in scratch memory"));
  card.send(1, 0, {{(1 << 20) - 4, 5}});
  CHECK_THAT(card.core.refusal(), contains("5 bytes at 0x800ffffc, which are not in host memory"));
  for (int i = 0; i < WEIR_SEASTAR_SEND_QUEUE; ++i) cards[1].send(0, 0, {});
  CHECK_FALSE(cards[1].shows(WEIR_SEASTAR_SEND_ROOM));
  cards[1].send(0, 0, {});
  CHECK_THAT(cards[1].core.refusal(), contains("queue was full"));
}

}  // namespace weir::seastar
