#include <algorithm>
#include <fmt/format.h>

#include "suite/verdict.hpp"
#include "suite/wording.hpp"

namespace weir {
namespace {

const char* verdict_word(const Verdict& verdict) {
  return verdict.kind == Verdict::Kind::passed ? "ok" : verdict.went_wrong() ? "FAILED" : "not run";
}

std::ptrdiff_t count_verdicts(const std::vector<Verdict>& verdicts, Verdict::Kind kind) {
  return std::ranges::count(verdicts, kind, &Verdict::kind);
}

std::string details_of(const Verdict& verdict) {
  std::string text;
  for (const std::string& problem : verdict.problems) text += problem + "\n";
  for (const std::string& note : verdict.notes) text += note + "\n";
  if (verdict.went_wrong() && !verdict.command.empty()) text += "to repeat it:\n  " + verdict.command + "\n";
  return printable(text);
}

// `special` characters become references, which XML and Markdown both read.
std::string with_references(std::string_view bytes, std::string_view special) {
  std::string text;
  for (const char c : printable(bytes))
    text += special.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", static_cast<int>(c));
  return text;
}

std::string xml_text(std::string_view bytes) { return with_references(bytes, "<>&"); }
std::string xml_attribute(std::string_view bytes) { return with_references(bytes, "<>&\"\n\t"); }
std::string markdown_text(std::string_view bytes) { return with_references(bytes, "<>&|\\`*_[]~#$@\n"); }

// The cycles of all handlers, or the run's time, and the change from the baseline.
std::string markdown_cost(const Verdict& verdict, const char* name) {
  const Cost* cost = find_cost(name);
  const auto sum = [&](const Amounts& costs) {
    Amount total = 0;
    for (const auto& [key, amount] : costs) total += find_cost(key) == cost ? amount : 0;
    return total;
  };
  const Amount now = sum(verdict.measured.costs);
  const Amount old = verdict.baseline_costs ? sum(*verdict.baseline_costs) : 0;
  if (now == 0) return "";
  return cost->format(now) +
         (old == 0 || old == now ? "" : fmt::format(" ({:+.1f}%)", static_cast<double>(100 * (now - old) / old)));
}

}  // namespace

std::string describe(const Verdict& verdict) {
  const std::string details = details_of(verdict);
  return fmt::format("{:<8}{}  ({:.2f} s)\n{}", verdict_word(verdict), printable(verdict.name), verdict.seconds,
                     details.empty() ? "" : indented(details, "        "));
}

std::string tally(const std::vector<Verdict>& verdicts) {
  const auto not_run = count_verdicts(verdicts, Verdict::Kind::not_run);
  return fmt::format("{} passed, {} failed{}", count_verdicts(verdicts, Verdict::Kind::passed),
                     std::ranges::count_if(verdicts, &Verdict::went_wrong),
                     not_run == 0 ? "" : fmt::format(", {} not run", not_run));
}

std::string junit_report(const std::string& suite, const std::vector<Verdict>& verdicts) {
  std::string cases;
  double seconds = 0;
  for (const Verdict& verdict : verdicts) {
    seconds += verdict.seconds;
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n", xml_attribute(suite),
                         xml_attribute(verdict.name), verdict.seconds);
    if (verdict.kind == Verdict::Kind::not_run) cases += "      <skipped message=\"interrupted\"/>\n";
    if (verdict.went_wrong()) {
      const std::string& first = verdict.problems.front();
      cases += fmt::format("      <{0} message=\"{1}\">{2}</{0}>\n",
                           verdict.kind == Verdict::Kind::failed ? "failure" : "error",
                           xml_attribute(first.substr(0, first.find('\n'))), xml_text(details_of(verdict)));
    }
    if (!verdict.stdout_end.empty())
      cases += fmt::format("      <system-out>{}</system-out>\n", xml_text(verdict.stdout_end));
    if (!verdict.stderr_end.empty())
      cases += fmt::format("      <system-err>{}</system-err>\n", xml_text(verdict.stderr_end));
    cases += "    </testcase>\n";
  }
  const std::string totals = fmt::format(
      R"(name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}")", xml_attribute(suite), verdicts.size(),
      count_verdicts(verdicts, Verdict::Kind::failed), count_verdicts(verdicts, Verdict::Kind::broken), seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"{1}\">\n{2}  "
      "</testsuite>\n"
      "</testsuites>\n",
      totals, count_verdicts(verdicts, Verdict::Kind::not_run), cases);
}

std::string markdown_report(const std::string& suite, const std::vector<Verdict>& verdicts) {
  std::string text =
      fmt::format("## {}: {}\n\n| case | result | handler cycles | simulated time |\n| --- | --- | ---: | ---: |\n",
                  markdown_text(suite), tally(verdicts));
  for (const Verdict& verdict : verdicts) {
    text += fmt::format("| {} | {} | {} | {} |\n", markdown_text(verdict.name), verdict_word(verdict),
                        markdown_cost(verdict, "cycles"), markdown_cost(verdict, "time"));
  }
  // An indented block, unlike a fenced one, cannot be ended by what is in it.
  for (const Verdict& verdict : verdicts) {
    if (const std::string details = details_of(verdict); !details.empty())
      text += fmt::format("\n### {}\n\n{}", markdown_text(verdict.name), indented(details, "    "));
  }
  return text;
}

}  // namespace weir
