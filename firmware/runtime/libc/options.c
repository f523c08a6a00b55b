// getopt and its long forms, as GNU's behave. picolibc's loses operands that come before options, and takes an unknown
// long option for a row of short ones.
#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "glue.h"

REPLACEABLE char* optarg;
REPLACEABLE int optind = 1;
REPLACEABLE int opterr = 1;
REPLACEABLE int optopt = '?';

static char* cluster;  // the short options that are left in argv[optind]
// The operands that have been passed. They move behind the options that follow them.
static int first_operand, end_of_operands;

struct call {
  int argc;
  char** argv;
  const char* letters;
  bool is_quiet;
};

static bool is_operand(const char* word) { return word[0] != '-' || word[1] == '\0'; }

static void move_operands_back(char** argv) {
  for (; end_of_operands < optind; first_operand++, end_of_operands++) {
    char* option = argv[end_of_operands];
    memmove(&argv[first_operand + 1], &argv[first_operand], (end_of_operands - first_operand) * sizeof *argv);
    argv[first_operand] = option;
  }
}

static int refuse(struct call call, int option, const char* why, const char* word) {
  if (opterr && !call.is_quiet) fprintf(stderr, "%s: %s '%s'\n", call.argv[0], why, word);
  optopt = option;
  return '?';
}

static int take_next_word(struct call call, int option, const char* word) {
  if (optind < call.argc) {
    optarg = call.argv[optind++];
    return 0;
  }
  refuse(call, option, "option requires an argument --", word);
  return call.is_quiet ? ':' : '?';
}

static const char* find_letter(struct call call, char letter) {
  return letter == ':' ? NULL : strchr(call.letters, letter);
}

static int take_short(struct call call) {
  const char name[] = {*cluster++, '\0'};
  const char* letter = find_letter(call, name[0]);
  const bool takes_argument = letter != NULL && letter[1] == ':';
  if (takes_argument && *cluster != '\0') optarg = cluster;
  if (takes_argument || *cluster == '\0') {
    cluster = NULL;
    optind++;
  }
  if (letter == NULL) return refuse(call, name[0], "invalid option --", name);
  if (takes_argument && optarg == NULL && letter[2] != ':') return take_next_word(call, name[0], name) ?: name[0];
  return name[0];
}

// A name may be cut short, as long as only one meaning fits.
static const struct option* find_long(const struct option* options, const char* name, bool* is_ambiguous) {
  const size_t length = strcspn(name, "=");
  const struct option* found = NULL;
  bool differ = false;
  for (const struct option* one = options; one->name != NULL; one++) {
    if (strncmp(one->name, name, length) != 0) continue;
    if (one->name[length] == '\0') return one;
    found = found ?: one;
    differ |= one->has_arg != found->has_arg || one->flag != found->flag || one->val != found->val;
  }
  *is_ambiguous = differ;
  return differ ? NULL : found;
}

static int take_long(struct call call, const struct option* option, char* word) {
  char* equals = strchr(word, '=');
  if (equals != NULL && option->has_arg == no_argument)
    return refuse(call, option->val, "option takes no argument:", word);
  if (equals != NULL) optarg = equals + 1;
  return equals == NULL && option->has_arg == required_argument ? take_next_word(call, option->val, word) : 0;
}

// Returns whether argv[optind] is then an option or an operand, and not the end.
static bool find_word(struct call call, bool passes_operands) {
  if (optind < end_of_operands) first_operand = end_of_operands = optind;  // the program has started again
  move_operands_back(call.argv);
  while (passes_operands && optind < call.argc && is_operand(call.argv[optind])) end_of_operands = ++optind;
  if (optind < call.argc && strcmp(call.argv[optind], "--") != 0) return true;
  optind += optind < call.argc;
  move_operands_back(call.argv);
  optind = end_of_operands = first_operand;
  return false;
}

static int next_option(int argc, char* const argv[], const char* letters, const struct option* options, int* index,
                       bool allows_one_dash) {
  const char order = letters[0] == '+' || letters[0] == '-' ? *letters++ : getenv("POSIXLY_CORRECT") ? '+' : '\0';
  const struct call call = {argc, (char**)argv, letters, letters[0] == ':'};
  optarg = NULL;
  if (optind == 0) {
    optind = 1;
    cluster = NULL;
  }
  if (cluster != NULL) return take_short(call);
  if (optind > argc || !find_word(call, order == '\0')) return -1;
  char* word = argv[optind];
  if (is_operand(word)) {
    if (order == '+') return -1;
    optarg = argv[optind++];
    return 1;
  }
  const bool has_two_dashes = word[1] == '-', may_be_short = !has_two_dashes && find_letter(call, word[1]) != NULL;
  if (options != NULL && (has_two_dashes || (allows_one_dash && (!may_be_short || word[2] != '\0')))) {
    bool is_ambiguous = false;
    const struct option* option = find_long(options, word + 1 + has_two_dashes, &is_ambiguous);
    if (option != NULL || is_ambiguous || !may_be_short) {
      optind++;
      if (option == NULL) return refuse(call, 0, is_ambiguous ? "ambiguous option" : "unrecognized option", word);
      const int error = take_long(call, option, word);
      if (error != 0) return error;
      if (index != NULL) *index = (int)(option - options);
      if (option->flag != NULL) *option->flag = option->val;
      return option->flag != NULL ? 0 : option->val;
    }
  }
  cluster = word + 1;
  return take_short(call);
}

REPLACEABLE int getopt(int argc, char* const argv[], const char* letters) {
  return next_option(argc, argv, letters, NULL, NULL, false);
}

REPLACEABLE int getopt_long(int argc, char* const argv[], const char* letters, const struct option* options,
                            int* index) {
  return next_option(argc, argv, letters, options, index, false);
}

REPLACEABLE int getopt_long_only(int argc, char* const argv[], const char* letters, const struct option* options,
                                 int* index) {
  return next_option(argc, argv, letters, options, index, true);
}
