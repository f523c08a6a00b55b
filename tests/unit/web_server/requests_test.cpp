
#include "support/catch.hpp"
#include "web_server/native/http_exchange.hpp"
#include "web_server/native/request_plan.hpp"
#include "workloads/messages.hpp"

using namespace weir;

namespace {

std::size_t answer(HttpExchange& exchange, std::string_view text) {
  return exchange.take({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
}

}  // namespace

TEST_CASE("Exactly the chosen share of requests is cold, and no cold file comes twice in a round") {
  const Site site = generate_site(110, 16384, 4, 1);
  RequestPlan plan(site, 0.1, 10 * 16384, Random(1));
  const std::set hot(plan.hot_files().begin(), plan.hot_files().end());
  std::multiset<const SiteEntry*> cold;
  for (int i = 0; i < 1000; ++i) {
    if (const SiteEntry* file = &plan.next(); !hot.contains(file)) cold.insert(file);
  }
  CHECK(hot.size() == 10);
  CHECK(cold.size() == 100);
  CHECK(std::set(cold.begin(), cold.end()).size() == 100);
}

TEST_CASE("A response is checked however it is cut") {
  const SiteEntry file{"a b/%.txt", memory_source({'a', 'b', 'c'})};
  HttpExchange good(file);
  CHECK(as_text(good.next_to_send(19)) == "GET /a%20b/%25.txt ");
  CHECK(answer(good, "HTTP/1.1 200 OK\r\ncontent-LENGTH: 3\r\n\r") == 0);
  CHECK(answer(good, "\nab") == 2);
  CHECK_FALSE(good.complete());
  answer(good, "c");
  CHECK(good.complete());

  const auto fresh = [&](std::string_view text) {
    HttpExchange exchange(file);
    answer(exchange, text);
  };
  CHECK_THROWS_WITH(fresh("HTTP/1.1 404 Not Found\r\nContent-Length: 3\r\n\r\n"), contains("404 Not Found"));
  CHECK_THROWS_WITH(fresh("HTTP/1.1 200 OK\r\nContent-Length: 30\r\n\r\n"), contains("Content-Length is not 3"));
  CHECK_THROWS_WITH(fresh("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabd"), contains("byte 2 is 0x64"));
  CHECK_THROWS_WITH(fresh("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabcd"), contains("longer than the file"));
}
