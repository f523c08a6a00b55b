// A compiled stream query, as the `query` workload leaves it on a disk for the engine in handlers/query.
//
// Tuples are multiples of 4 bytes, and lie at such addresses. Streams are numbered: first the inputs, and then the
// output of each operator. An operator reads only streams with lower numbers.
#pragma once

#include <stdint.h>

#define WEIR_QUERY_FORMAT 2
#define WEIR_QUERY_MAX_STREAMS 32
#define WEIR_QUERY_MAX_FOLDS 32
#define WEIR_QUERY_MAX_TUPLE_BYTES 4096
#define WEIR_QUERY_MAX_DEPTH 32
#define WEIR_QUERY_NAME_BYTES 32
#define WEIR_QUERY_END_OF_RESULTS 0xffffffff
#define WEIR_QUERY_AUDIT 0xfffffffe
#define WEIR_QUERY_MAX_SPAN (1LL << 61)  // of an order's attribute, and of a window

// ---- Expressions
// A step fetches its operand, and then acts on it and the accumulator. A value has 64 bits: an integer, the bits of a
// double, or the address of a text that ends with a zero.

enum weir_query_operand {
  WEIR_OPERAND_INT32,  // in the first tuple, at the offset `argument`
  WEIR_OPERAND_ARGUMENT,
  WEIR_OPERAND_STACK,  // the accumulator is the operand, and is refilled from the stack
  WEIR_OPERAND_WIDE,
  WEIR_OPERAND_TEXT,
  WEIR_OPERAND_SECOND_INT32,  // the same in a Join's right tuple
  WEIR_OPERAND_SECOND_WIDE,
  WEIR_OPERAND_SECOND_TEXT,
  WEIR_OPERAND_LITERAL_WIDE,  // and among the plan's literals
  WEIR_OPERAND_LITERAL_TEXT,
};

// clang-format off
enum weir_query_action {
  WEIR_DO_RETURN, WEIR_DO_LOAD, WEIR_DO_PUSH_AND_LOAD,
  WEIR_DO_ADD, WEIR_DO_SUBTRACT, WEIR_DO_MULTIPLY, WEIR_DO_DIVIDE, WEIR_DO_REMAINDER, WEIR_DO_MIN, WEIR_DO_MAX,
  WEIR_DO_EQUAL, WEIR_DO_UNEQUAL, WEIR_DO_LESS, WEIR_DO_LESS_OR_EQUAL, WEIR_DO_GREATER, WEIR_DO_GREATER_OR_EQUAL,
  WEIR_DO_ADD_REAL, WEIR_DO_SUBTRACT_REAL, WEIR_DO_MULTIPLY_REAL, WEIR_DO_DIVIDE_REAL, WEIR_DO_MIN_REAL,
  WEIR_DO_MAX_REAL,
  WEIR_DO_COMPARE_REAL, WEIR_DO_COMPARE_TEXT,  // give a negative number, zero or a positive one
  WEIR_DO_ABS, WEIR_DO_ABS_REAL, WEIR_DO_TO_REAL, WEIR_DO_TO_INTEGER,
  WEIR_DO_RANK_REAL,  // gives integers that are ordered as the reals are
  WEIR_DO_SKIP, WEIR_DO_SKIP_IF_FALSE, WEIR_DO_SKIP_IF_TRUE,  // over `operand` steps
  WEIR_DO_PUT_INT32, WEIR_DO_PUT_WIDE, WEIR_DO_PUT_TEXT,      // append to the output; a text takes `operand` bytes
};
// clang-format on

struct weir_query_step {
  uint8_t action;
  uint8_t operand;
  int16_t argument;
};

// ---- Operators

enum weir_query_kind {
  WEIR_QUERY_FILTER,
  WEIR_QUERY_MAP,
  WEIR_QUERY_BSORT,
  WEIR_QUERY_AGGREGATE,
  WEIR_QUERY_JOIN,
  WEIR_QUERY_RESAMPLE,
};

// In the order in which tuples pass them.
enum weir_query_site { WEIR_SITE_SWITCH, WEIR_SITE_NIC, WEIR_SITE_HOST, WEIR_SITES };

// How a window's values become one. Each value and each result has 8 bytes.
// clang-format off
enum weir_query_fold {
  WEIR_FOLD_FIRST, WEIR_FOLD_LAST, WEIR_FOLD_SUM, WEIR_FOLD_MEAN, WEIR_FOLD_MIN, WEIR_FOLD_MAX,
  WEIR_FOLD_SUM_REAL, WEIR_FOLD_MEAN_REAL, WEIR_FOLD_MIN_REAL, WEIR_FOLD_MAX_REAL,
};
// clang-format on

// A program is given by the offset of its first step in the plan.
struct weir_query_input {
  uint32_t stream;
  uint32_t slack;
  uint32_t discards;   // whether tuples that are out of order are left out, or else refused
  uint32_t attribute;  // a program that returns it
  uint32_t group;      // a program that puts the group's key
};

// The tuples of Aggregate and Resample are the attribute in 8 bytes, the group's key, and the results of the folds.
struct weir_query_operator {
  int64_t size;
  int64_t advance;
  struct weir_query_input inputs[2];
  uint32_t where;   // a program that returns whether a tuple or pair passes
  uint32_t fields;  // a program that puts the output tuple, or the values to fold
  uint32_t group_bytes;
  uint8_t kind;
  uint8_t sites;  // a bit for each one that is allowed; with several, the host measures and chooses
  uint8_t input_count;
  uint8_t fold_count;
  uint8_t folds[WEIR_QUERY_MAX_FOLDS];
  char name[WEIR_QUERY_NAME_BYTES];
};

// The operators are followed by the programs and the literals.
//
// The file of tuples has records of one size. With several inputs, each starts with its stream's number in 4 bytes.
// In the file of results, each tuple follows 4 bytes that hold its stream's number, plus WEIR_QUERY_MAX_STREAMS for
// each copy of the query that comes before its own. WEIR_QUERY_END_OF_RESULTS follows the last.
struct weir_query_plan {
  uint32_t format;
  uint32_t input_count;
  uint32_t operator_count;
  uint32_t results;   // a bit for each stream that is saved
  uint64_t literals;  // their offset in the plan
  uint32_t tuple_bytes[WEIR_QUERY_MAX_STREAMS];
#ifndef __cplusplus
  struct weir_query_operator operators[];
#endif
};

// If an operator refused a tuple, the file of results holds an audit instead: this, and then an entry for each tuple
// that reached that side of the operator.
struct weir_query_audit {
  uint32_t tag;  // WEIR_QUERY_AUDIT
  uint32_t refuser;
  uint32_t side;
};

// The group's key follows it.
struct weir_query_audit_entry {
  uint32_t origin;  // the tuple's index in its input, if only Filters, Maps and BSorts came between
  uint32_t attribute[2];
};
