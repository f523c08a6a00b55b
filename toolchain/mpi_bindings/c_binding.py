"""Writes the C side of MPI: the declarations of <mpi.h> and of the library, and the entry points."""

from collections.abc import Iterable

from statements import HANDLES, KINDS, Call, Constants, Parameter

# The objects that have error handlers. A call that takes one of these, or a request, needs MPI to be running.
CULPRITS = ("Comm", "Win", "File")
FORMS = {"blocking": "NULL, false", "request": "request, false", "persistent": "request, true"}


def c_type(kind: str) -> str:
    return KINDS[kind][0] if kind in KINDS else f"MPI_{kind}*"


def declaration(one: Parameter) -> str:
    base, constant = c_type(one.kind), "const " if one.direction == "in" else ""
    if one.kind == "ellipsis":
        return base
    if one.kind == "triples":
        return f"int {one.name}[][3]"
    # Some arrays may be constants such as MPI_UNWEIGHTED, of which GCC would warn if they had brackets.
    if base in ("void", "char") or one.kind in ("Status", "weights"):
        return f"{constant}{base}* {one.name}"
    if one.is_array:
        return f"{constant}{base} {one.name}[]"
    return f"{base} {one.name}" if constant or base == "void*" else f"{base}* {one.name}"


def signature(call: Call, prefix: str, extra: Iterable[str] = ()) -> str:
    given = [one for one in call.parameters if one.kind != "ellipsis" or prefix.endswith("MPI_")]
    parameters = ", ".join([*map(declaration, given), *extra]) or "void"
    return f"{'double' if call.result == 'double' else c_type(call.result)} {prefix}{call.name}({parameters})"


def public_header(constants: Constants, calls: list[Call]) -> list[str]:
    lines = ["#pragma once"]
    lines += [f"#define MPI_{name} {n if n >= 0 else f'({n})'}" for name, n in constants.integers.items()]
    lines += [f"#define MPI_{name} {length}" for name, length in constants.lengths.items()]
    lines += [f"#define MPI_{name} MPI_{original}" for name, original in constants.synonyms.items()]
    for kind, (null, *names) in constants.handles.items():
        lines.append(f"#define MPI_{null} ((MPI_{kind})0)")
        for name in names:
            lines += [f"extern struct {struct_of(kind)} wmpi_{name};", f"#define MPI_{name} (&wmpi_{name})"]
    lines += [f"{signature(call, prefix)};" for call in calls for prefix in ("MPI_", "PMPI_")]
    return lines + [
        f"{head};" for kind in HANDLES for prefix in ("MPI_", "PMPI_") for head in conversions(kind, prefix)
    ]


def struct_of(kind: str) -> str:
    return f"wmpi_{'type' if kind == 'Datatype' else kind.lower()}"


def conversions(kind: str, prefix: str) -> tuple[str, str]:
    name = prefix + kind.replace("Datatype", "Type")
    return f"MPI_Fint {name}_c2f(MPI_{kind} handle)", f"MPI_{kind} {name}_f2c(MPI_Fint handle)"


def macro(name: str, rows: Iterable[Iterable[str]]) -> str:
    return f"#define {name}(ROW) " + " ".join(f"ROW({', '.join(row)})" for row in rows)


def library_header(constants: Constants, calls: list[Call]) -> list[str]:
    """A predefined handle is a small number in Fortran, and any other is its address."""
    lines = ["#pragma once"]
    for kind, names in constants.handles.items():
        lines.append(f"enum {{ {', '.join(f'NUMBER_{name}' for name in names)} }};")
        lines.append(f"extern const MPI_{kind} wmpi_predefined_{kind}[{len(names)}];")
        lines.append(
            f"static inline MPI_{kind} wmpi_{kind}_of(MPI_Fint number) {{ return (uint32_t)number < {len(names)} ? "
            f"wmpi_predefined_{kind}[number] : (MPI_{kind})(uintptr_t)(uint32_t)number; }}"
        )
    items = {name: item for name, item, _ in constants.types}
    lines.append(macro("BASIC_TYPES", constants.types))
    lines.append(macro("PAIR_TYPES", ([name, a, items[a], b, items[b]] for name, a, b in constants.pairs)))
    lines.append(macro("OPERATIONS", ([name] for name in constants.handles["Op"][1:])))
    lines.append(macro("ERROR_CLASSES", ([f"MPI_{name}", f'"{text}"'] for name, text in constants.errors.items())))
    for call in calls:
        if call.name == call.implementation:
            extra = ["enum wmpi_language language"] * call.tells_language + ["struct wmpi_form form"] * call.tells_form
            lines.append(f"{signature(call, 'wmpi_', extra)};")
    return lines


def handle_source(constants: Constants) -> list[str]:
    lines = ['#include "core.h"']
    for kind, names in constants.handles.items():
        lines.append(f"const MPI_{kind} wmpi_predefined_{kind}[] = {{{', '.join(f'MPI_{name}' for name in names)}}};")
        bodies = (f"{'NUMBER_OF' if len(names) > 1 else 'ADDRESS_OF'}(handle)", f"wmpi_{kind}_of(handle)")
        for head, body in zip(conversions(kind, "MPI_"), bodies, strict=True):
            lines += profiled(head, [f"return {body};"], "P")
    return lines


def profiled(head: str, body: list[str], prefix: str) -> list[str]:
    """A program may replace the function, and still reach it by its name with the prefix."""
    name = head.partition("(")[0].split()[-1]
    alias = f'__typeof__({name}) {prefix}{name} __attribute__((alias("{name}")));'
    return [f"__attribute__((weak)) {head} {{", *(f"  {line}" for line in body), "}", alias]


def refusals(call: Call) -> list[str]:
    """The conditions under which the entry point returns an error, each followed by that."""
    has_buffer = any(one.kind == "buffer" for one in call.parameters)
    found = []
    if call.name != "Abort" and any(one.kind in (*CULPRITS, "Request", "Message") for one in call.parameters):
        found.append("wmpi_stage != RUNNING ? ERR_NOT_RUNNING")
    for one in call.parameters:
        if one.is_array or one.kind in ("buffer", "weights") or (one.kind, one.direction) == ("Status", "out"):
            continue
        is_pointer = one.direction != "in" or one.kind == "Status" or one.is_string
        if is_pointer and not (one.may_be_null and one.kind not in HANDLES):
            found.append(f"{one.name} == NULL ? MPI_ERR_ARG")
        is_checked_later = has_buffer and one.kind in ("Datatype", "Op")
        if one.kind in HANDLES and one.direction != "out" and not one.may_be_null and not is_checked_later:
            found.append(f"{'*' * is_pointer}{one.name} == NULL ? MPI_ERR_{HANDLES[one.kind]}")
    return found


def raising(call: Call) -> str:
    if call.name in ("File_open", "File_delete", "Register_datarep"):
        return "wmpi_raise_File(MPI_FILE_NULL"
    for one in call.parameters:
        if one.kind in CULPRITS and one.direction != "out":
            culprit = one.name if one.direction == "in" else f"{one.name} ? *{one.name} : NULL"
            return f"wmpi_raise_{one.kind}({culprit}"
    return "wmpi_raise_Comm(MPI_COMM_NULL"


def invocation(call: Call, language: str, status: str = "MPI_STATUS_IGNORE", holder: str = "") -> str:
    arguments = [
        holder + one.name if one in call.parameters else status for one in call.stated if one.kind != "ellipsis"
    ]
    arguments += [language] * call.tells_language
    if call.tells_form:
        arguments.append(f"(struct wmpi_form){{{FORMS[call.variant]}}}")
    return f"wmpi_{call.implementation}({', '.join(arguments)})"


def work_of(call: Call, language: str) -> str:
    if call.variant == "task":
        arguments = ", ".join(one.name for one in call.stated)
        return f"wmpi_start_task(run_{call.name}, &(struct {call.name}){{{arguments}}}, comm, request)"
    if call.variant == "at_once":
        return f"{invocation(call, language, '&status')} ?: wmpi_make_complete(&status, request)"
    if call.variant == "begin":
        return f"wmpi_check_unsplit(fh) ?: {invocation(call, language, '&status')} ?: wmpi_begin_split(fh, &status)"
    return "((void)buf, wmpi_end_split(fh, status))" if call.variant == "end" else invocation(call, language)


def entry_body(call: Call, language: str) -> list[str]:
    if call.result != "int":
        return [f"return {invocation(call, language)};"]
    return [
        *["MPI_Status status = {0};"] * (call.variant in ("at_once", "begin")),
        "const bool is_locked = wmpi_enter();",
        f"int error = {' : '.join([*refusals(call), work_of(call, language)])};",
        f'if (__builtin_expect(error, 0)) error = {raising(call)}, error, "MPI_{call.name}");',
        "wmpi_leave(is_locked);",
        "return error;",
    ]


def task_of(call: Call) -> list[str]:
    members = " ".join(declaration(one).replace(f" {one.name}[]", f"* {one.name}") + ";" for one in call.stated)
    work = invocation(call, "", holder=f"((struct {call.name}*)arguments)->")
    return [f"struct {call.name} {{ {members} }};", f"static int run_{call.name}(void* arguments) {{ return {work}; }}"]


def entry_source(calls: list[Call]) -> list[str]:
    lines = ['#include "interface/entry.h"']
    for call in calls:
        lines += task_of(call) if call.variant == "task" else []
        lines += profiled(signature(call, "MPI_"), entry_body(call, "LANGUAGE_C"), "P")
    return lines
