
#include "support/catch.hpp"
#include "web_server/native/tcp_connection.hpp"
#include "workloads/messages.hpp"

using namespace weir;

namespace {

// The server's numbers start just short of where they wrap round.
constexpr std::uint32_t kServerFirst = 0xffff'ff00;

struct OpenConnection final : TcpConnection::User {
  OpenConnection() {
    connection.receive({{}, {}, kServerFirst - 1, 101, TcpSegment::kSyn | TcpSegment::kAck, 2000, 700});
    sent.clear();
  }

  std::size_t room() const override { return TcpConnection::kLargestWindow - held; }
  void take(std::span<const std::uint8_t> bytes) override { held += bytes.size(); }
  void attend() override {}

  void arrive(std::uint32_t offset, std::size_t bytes, std::uint8_t flags = TcpSegment::kAck,
              std::uint32_t acked = 101) {
    const std::vector<std::uint8_t> payload(bytes);
    connection.receive({{}, {}, kServerFirst + offset, acked, flags, 2000, 0, payload});
  }

  std::size_t held = 0;
  std::vector<TcpSegment> sent;
  TcpConnection connection{{}, {}, 100, *this, [this](const TcpSegment& segment) { sent.push_back(segment); }};
};

}  // namespace

TEST_CASE("A frame with any bit changed after its MAC addresses is refused") {
  const std::vector<std::uint8_t> payload{'o', 'd', 'd'};
  const auto frame = TcpSegment{{0x0a000001, 80}, {0x0a000002, 5}, 7, 8, TcpSegment::kAck, 9, 1000, payload}.encode();
  // 4500 + 002f + 4000 + 4006 + 0a00 + 0001 + 0a00 + 0002 = d938
  CHECK(to_hex(std::span(frame).subspan(24, 2)) == "26c7");
  const TcpSegment decoded = TcpSegment::decode(frame);
  CHECK(std::tuple(decoded.sequence, decoded.mss, as_text(decoded.payload)) == std::tuple(7U, 1000, "odd"));
  for (std::size_t bit = 12 * 8; bit < frame.size() * 8; ++bit) {
    auto damaged = frame;
    damaged[bit / 8] ^= 1 << bit % 8;
    CHECK_THROWS_AS(TcpSegment::decode(damaged), ServerMistake);
  }
  for (std::size_t size = 0; size < frame.size(); ++size)
    CHECK_THROWS_AS(TcpSegment::decode(std::span(frame).first(size)), ServerMistake);
}

TEST_CASE("Every second full segment is acknowledged, and a pushed one at once") {
  OpenConnection tcp;
  tcp.arrive(0, 1460);
  CHECK(tcp.sent.empty());
  tcp.arrive(1460, 1460);
  tcp.arrive(2920, 1, TcpSegment::kAck | TcpSegment::kPush);
  REQUIRE(tcp.sent.size() == 2);
  CHECK(tcp.sent[0].acknowledged == 2920 - 256);
  CHECK(tcp.sent[1].acknowledged == 2921 - 256);
  CHECK(tcp.sent[1].window == 65535 - 2921);
}

TEST_CASE("A client keeps to the server's window and segment size") {
  OpenConnection tcp;
  tcp.connection.send(std::vector<std::uint8_t>(1500));
  REQUIRE(tcp.sent.size() == 3);
  CHECK(tcp.sent[2].sequence == 101 + 1400);
  CHECK(tcp.connection.sendable() == 500);
  tcp.arrive(0, 0, TcpSegment::kAck, 801);
  CHECK(tcp.connection.sendable() == 1200);
}

TEST_CASE("A full window may not be overrun, and is offered again when it has emptied") {
  OpenConnection tcp;
  for (std::uint32_t at = 0; at < 44 * 1460; at += 1460) tcp.arrive(at, 1460);
  CHECK_THROWS_WITH(tcp.arrive(44 * 1460, 1296), contains("overruns the window"));
  tcp.arrive(44 * 1460, 1295);
  CHECK(tcp.sent.back().window == 0);
  tcp.held = 0;
  tcp.connection.offer_room();
  CHECK(tcp.sent.back().window == 65535);
}

TEST_CASE("A server's mistakes in sequence are named") {
  OpenConnection tcp;
  tcp.arrive(0, 10);
  CHECK_THROWS_WITH(tcp.arrive(11, 10), contains("sequence number"));
  CHECK_THROWS_WITH(tcp.arrive(0, 10), contains("sequence number"));
  CHECK_THROWS_WITH(tcp.arrive(10, 1461), contains("MSS"));
  CHECK_THROWS_WITH(tcp.arrive(10, 0, TcpSegment::kAck, 102), contains("never sent"));
  tcp.arrive(10, 0, TcpSegment::kAck | TcpSegment::kFin);
  CHECK_THROWS_WITH(tcp.arrive(11, 1), contains("follows a FIN"));
}
