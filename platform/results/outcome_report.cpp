// Why a run ended: a line for each finding, and then the backtraces.
#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <span>

#include "results/live_input.hpp"
#include "results/run_record.hpp"

namespace weir {
namespace {

// The user's innermost line, or failing that the innermost function.
const Backtrace::Row* leading_row(const Backtrace& trace) {
  auto row = std::ranges::find_if(trace.rows, &Backtrace::Row::is_users);
  if (row == trace.rows.end())
    row = std::ranges::find_if(trace.rows,
                               [](const Backtrace::Row& any) { return !any.function.empty() && any.function != "?"; });
  return row != trace.rows.end() ? &*row : nullptr;
}

// The last cell of a row, and any very long one, may overflow its column instead of widening it.
std::string in_columns(const std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t kWidestColumn = 88;
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      if (row[i].size() <= kWidestColumn) widths[i] = std::max(widths[i], row[i].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("  {:<{}}", row[i], widths[i]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string findings_table(std::span<const ReportLine> report) {
  std::vector<std::vector<std::string>> rows;
  for (const ReportLine& line : report) {
    auto& row = rows.emplace_back(std::vector{line.who, line.what});
    if (const Backtrace::Row* lead = leading_row(line.backtrace)) row.insert(row.end(), {lead->function, lead->line});
  }
  return in_columns(rows);
}

// Cores that are in the same place share one.
std::string backtrace_tables(std::span<const ReportLine> report) {
  constexpr std::size_t kMostBacktraces = 12;
  std::vector<std::pair<const Backtrace*, std::set<std::string>>> groups;
  for (const ReportLine& line : report) {
    const Backtrace& trace = line.backtrace;
    const auto group = std::ranges::find_if(groups, [&](const auto& other) {
      return other.first->handler == trace.handler && other.first->rows == trace.rows;
    });
    if (group != groups.end()) {
      group->second.insert(trace.core);
    } else if (!trace.rows.empty() && groups.size() < kMostBacktraces) {
      groups.push_back({&trace, {trace.core}});
    }
  }
  std::string text;
  for (const auto& [trace, cores] : groups) {
    std::vector<std::vector<std::string>> rows;
    for (const auto& [function, line, note, is_users] : trace->rows) {
      rows.push_back(function.empty() ? std::vector{"... " + note} : std::vector{function, line, note});
    }
    text +=
        fmt::format("\n{}{}{}:\n{}", trace->core, cores.size() > 1 ? fmt::format(" and {} more", cores.size() - 1) : "",
                    trace->handler.empty() ? "" : ", handler " + trace->handler, in_columns(rows));
  }
  return text;
}

}  // namespace

std::string describe_outcome(const RunRecord& run) {
  constexpr std::size_t kMostLines = 40;
  std::string text = fmt::format("{} at {}", status_name(run.outcome.status), rounded(run.outcome.time));
  text += run.outcome.summary.empty() ? "\n" : ": " + run.outcome.summary + "\n";
  if (has_live_input(run.root)) {
    text += "This run served real clients, so it is not repeatable.\n";
    if (run.outcome.status == Status::interrupted) return text + summarize(run);
  }
  const auto shown = std::span(run.report).first(std::min(kMostLines, run.report.size()));
  text += findings_table(shown);
  if (run.report.size() > shown.size()) text += fmt::format("  and {} more\n", run.report.size() - shown.size());
  return text + backtrace_tables(run.report);
}

}  // namespace weir
