// Finds out whether every process waits for something that nothing on this host will bring about.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent.h"

// Empty if it cannot be read. The zeros between a command's words become spaces.
static const char* contents_of(const char* folder, const char* name) {
  static char text[4096];
  snprintf(text, sizeof text, "%s/%s", folder, name);
  FILE* file = fopen(text, "r");
  size_t length = file != NULL ? fread(text, 1, sizeof text - 1, file) : 0;
  if (file != NULL) fclose(file);
  while (length > 0 && text[length - 1] == '\0') length--;
  for (size_t i = 0; i < length; i++) text[i] = text[i] == '\0' || text[i] == '\n' ? ' ' : text[i];
  text[length] = '\0';
  return text;
}

// Sleeps and time-outs, alarms, POSIX timers and timerfd. If the list cannot be read, there may be one.
static bool has_timer(void) {
  const char* const kinds[] = {"hrtimer_wakeup", "it_real_fn", "posix_timer_fn", "timerfd_tmrproc"};
  FILE* list = fopen("/proc/timer_list", "r");
  if (list == NULL) return true;
  bool found = false;
  for (char line[256]; fgets(line, sizeof line, list) != NULL;) {
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) found |= strstr(line, kinds[i]) != NULL;
  }
  fclose(list);
  return found;
}

// The sixth column starts with the kind of a socket's timer. One that keeps a connection alive waits for hours.
static bool has_tcp_timer(const char* table) {
  FILE* list = fopen(table, "r");
  if (list == NULL) return false;
  bool found = false;
  char kind[3];
  for (char line[256]; fgets(line, sizeof line, list) != NULL;)
    found |= sscanf(line, "%*s %*s %*s %*s %*s %2[0-9]", kind) == 1 && strcmp(kind, "00") != 0;
  fclose(list);
  return found;
}

static unsigned long number_after(const char* text, const char* label) {
  const char* found = strstr(text, label);
  return found != NULL ? strtoul(found + strlen(label), NULL, 10) : 0;
}

void report_waits(void) {
  static unsigned long long last_history;
  unsigned long long history = 1;  // changes whenever a thread runs, starts or ends
  bool is_stuck = true;
  char* lines = NULL;
  size_t length = 0;
  FILE* report = open_memstream(&lines, &length);
  glob_t threads = {0};
  if (report == NULL || glob("/proc/[0-9]*/task/*", 0, NULL, &threads) != 0) return;
  for (size_t i = 0; i < threads.gl_pathc; i++) {
    const char* thread = threads.gl_pathv[i];
    const char* status = contents_of(thread, "status");
    const unsigned long id = number_after(status, " Pid:");
    if (id == 1 || strstr(status, "VmSize:") == NULL) continue;  // The kernel's have no memory of their own.
    is_stuck &= strstr(status, "State:\tR") == NULL;
    history = history * 1000003 + (id << 32) + number_after(status, " voluntary_ctxt_switches:") +
              number_after(status, "nonvoluntary_ctxt_switches:");
    fprintf(report, "process %lu waits in %s: ", id, contents_of(thread, "wchan"));
    const char* command = contents_of(thread, "cmdline");
    fprintf(report, "%.100s\n", strstr(command, " /weir/script") != NULL ? "the script" : command);
  }
  globfree(&threads);
  fputc('\n', report);
  fclose(report);
  is_stuck &=
      history == last_history && !has_timer() && !has_tcp_timer("/proc/net/tcp") && !has_tcp_timer("/proc/net/tcp6");
  last_history = history;
  weir_service_with(WEIR_SERVICE_WAITS, 0, lines, is_stuck ? length : 0);
  free(lines);
}
