"""Writes the Fortran side of MPI, for gfortran: mpif.h, the module `mpi`, and the C functions that both call."""

from dataclasses import dataclass

from c_binding import c_type, entry_body, profiled, signature
from statements import ADDRESS_INTEGER, HANDLES, KINDS, Call, Constants, Parameter

STATUS_SIZE = 6
ONLY_FORTRAN = {"STATUS_SIZE": STATUS_SIZE, "SOURCE": 1, "TAG": 2, "ERROR": 3}
ONLY_FORTRAN |= {"ADDRESS_KIND": 8, "COUNT_KIND": 8, "OFFSET_KIND": 8, "INTEGER_KIND": 4}
# The variables whose addresses mean something, each in a common block of its own. fortran/fortran.h has them too.
SENTINELS = {
    "BOTTOM": "",
    "IN_PLACE": "",
    "STATUS_IGNORE": "(MPI_STATUS_SIZE)",
    "STATUSES_IGNORE": "(MPI_STATUS_SIZE,1)",
    "UNWEIGHTED": "(1)",
    "WEIGHTS_EMPTY": "(1)",
}
CALLBACKS = [
    f"{kind}{name}_FN" for kind in ("", "COMM_", "TYPE_", "WIN_") for name in ("NULL_COPY", "DUP", "NULL_DELETE")
]
RESULTS = {"double": "double precision", "Aint": ADDRESS_INTEGER}
SIZEOF_KINDS = {"integer": (1, 2, 4, 8, 16), "real": (4, 8, 16), "complex": (4, 8, 16), "logical": (4,)}


@dataclass(frozen=True)
class Conversion:
    """How a parameter, which Fortran passes as f_NAME, becomes an argument for C and comes back."""

    type: str
    argument: str
    before: str = ""
    after: str = ""


def array_conversion(one: Parameter, inward: str, outward: str) -> Conversion:
    name, each = one.name, f"for (int i = 0; i < {one.length}; i++)"
    before = f"{c_type(one.kind)}* {name} = make_array({one.length});"
    before += f" {each} {name}[i] = {inward}(f_{name}[i]);" * (one.direction != "out")
    after = f"{each} {{ f_{name}[i] = {outward}({name}[i]); }} " * (one.direction != "in")
    return Conversion("MPI_Fint*", name, before, f"{after}free({name});")


def scalar_conversion(one: Parameter, inward: str, outward: str) -> Conversion:
    before = f"{c_type(one.kind)} {one.name} = {'0' if one.direction == 'out' else f'{inward}(*f_{one.name})'};"
    if one.direction == "in":
        return Conversion("MPI_Fint*", one.name, before)
    return Conversion("MPI_Fint*", f"&{one.name}", before, f"*f_{one.name} = {outward}({one.name});")


def string_conversion(one: Parameter) -> Conversion:
    name, fortran = one.name, f"f_{one.name}, {one.name}_length"
    if one.direction == "in":
        trims = str(one.kind == "trimmed_string").lower()
        return Conversion("char*", name, f"char* {name} = wmpi_c_string({fortran}, {trims});", f"free({name});")
    return Conversion(
        "char*", name, f"char* {name} = wmpi_unset_string({one.length});", f"wmpi_give_string({name}, {fortran});"
    )


def conversion_of(one: Parameter) -> Conversion:
    name, given = one.name, f"f_{one.name}"
    if one.kind in HANDLES or one.kind == "short_Aint":
        inward = f"wmpi_{one.kind}_of" if one.kind in HANDLES else "(MPI_Aint)"
        outward = "ADDRESS_OF" if one.kind in ("File", "Request", "Win", "short_Aint") else "NUMBER_OF"
        return (array_conversion if one.is_array else scalar_conversion)(one, inward, outward)
    if one.is_string:
        return string_conversion(one)
    if one.is_callback:
        return Conversion("wmpi_callback*", f"({c_type(one.kind)})c_callback({given})")
    if one.kind in ("buffer", "Status"):
        return Conversion("void*", f"c_{one.kind.lower()}({given})")
    if one.kind == "unseen_pointer":
        return Conversion("void*", "&(void*){NULL}", f"(void){given};")
    if one.kind in ("pointer", "triples", "weights") or (one.kind.endswith("value") and one.direction == "out"):
        return Conversion("void*", given)
    if one.kind.endswith("value"):
        return Conversion("MPI_Aint*" if one.kind == "value" else "MPI_Fint*", f"(void*)(MPI_Aint)*{given}")
    pointer = f"{c_type(one.kind)}*"
    if one.kind == "index":
        return Conversion(pointer, given, after=f"count_from_1({given}, {(one.length or '1').replace('*', '*f_')});")
    if one.direction == "in" and not one.is_array:
        return Conversion(pointer, name, f"const {c_type(one.kind)} {name} = *{given};")
    return Conversion(pointer, given)


def seen_parameters(call: Call) -> list[Parameter]:
    return [one for one in call.parameters if one.is_callback or KINDS[one.kind][1]]


def has_ierror(call: Call) -> bool:
    return call.result == "int" and call.name != "Pcontrol"


def binding(call: Call) -> list[str]:
    """It calls the C name, so that a profiling library in C sees it, unless the library must know the language."""
    lines, callee = [], "MPI_"
    if call.tells_language:
        is_short = any(one.kind == "short_value" for one in call.parameters)
        body = entry_body(call, "LANGUAGE_FORTRAN_77" if is_short else "LANGUAGE_FORTRAN")
        callee = "fortran_"
        lines += [f"static {signature(call, callee)} {{", *(f"  {line}" for line in body), "}"]
    converted = {one: conversion_of(one) for one in seen_parameters(call)}
    parameters = [f"{conversion.type} f_{one.name}" for one, conversion in converted.items()]
    parameters += ["MPI_Fint* ierror"] * has_ierror(call)
    parameters += [f"size_t {one.name}_length" for one in converted if one.is_string]
    arguments = [
        converted[one].argument if one in converted else "NULL" for one in call.parameters if one.kind != "ellipsis"
    ]
    receiver = "*ierror = " if has_ierror(call) else "" if call.result == "int" else "return "
    # Scalars come first, since lengths are stated in terms of them.
    body = [converted[one].before for one in sorted(converted, key=lambda one: one.length is not None)]
    body += [f"{receiver}{callee}{call.name}({', '.join(arguments)});", *(each.after for each in converted.values())]
    result = {"int": "void", "Aint": "MPI_Aint"}.get(call.result, call.result)
    head = f"{result} mpi_{call.name.lower()}_({', '.join(parameters) or 'void'})"
    return lines + profiled(head, [line for line in body if line], "p")


def binding_source(calls: list[Call]) -> list[str]:
    return ['#include "fortran/fortran.h"', *(line for call in calls if call.has_fortran for line in binding(call))]


def constant_lines(constants: Constants) -> list[str]:
    numbers = constants.integers | ONLY_FORTRAN | {name: room - 1 for name, room in constants.lengths.items()}
    numbers |= {name: number for names in constants.handles.values() for number, name in enumerate(names)}
    numbers |= {name: numbers[original] for name, original in constants.synonyms.items()}
    lines = []
    for name, number in numbers.items():
        kind = ADDRESS_INTEGER if name == "DISPLACEMENT_CURRENT" else "integer"
        lines += [f"{kind} MPI_{name}", f"parameter (MPI_{name}={number})"]
    for name in ("SUBARRAYS_SUPPORTED", "ASYNC_PROTECTS_NONBLOCKING"):
        lines += [f"logical MPI_{name}", f"parameter (MPI_{name}=.false.)"]
    for name, shape in SENTINELS.items():
        lines += [f"integer MPI_{name}{shape}", f"common /WMPI_F_{name}/ MPI_{name}"]
    return lines + [f"external MPI_{name}" for name in [*CALLBACKS, "CONVERSION_FN_NULL"]]


def include_file(constants: Constants, calls: list[Call]) -> list[str]:
    """Its lines suit both fixed and free form."""
    lines = constant_lines(constants)
    for call in calls:
        for prefix in ("MPI_", "PMPI_") if call.result in RESULTS else ():
            lines += [f"{RESULTS[call.result]} {prefix}{call.name}", f"external {prefix}{call.name}"]
    return [f"      {line}" for line in lines]


def dummy_argument(one: Parameter) -> list[str]:
    if one.is_callback:
        return [f"external :: {one.name}"]
    kind = KINDS[one.kind][1]
    if kind == "any":
        return [f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {one.name}", f"type(*), dimension(*) :: {one.name}"]
    extents = {"Status": [str(STATUS_SIZE)], "triples": ["3", "*"], "weights": ["*"]}.get(one.kind, []) + [
        "*"
    ] * one.is_array
    shape = f"({', '.join(extents)})" if extents else ""
    return [f"{kind}{', intent(in)' * (one.direction == 'in')} :: {one.name}{shape}"]


def interface(call: Call, prefix: str) -> list[str]:
    names = ", ".join([one.name for one in seen_parameters(call)] + ["ierror"] * has_ierror(call))
    head, unit = (f"{RESULTS[call.result]} ", "function") if call.result in RESULTS else ("", "subroutine")
    lines = [line for one in seen_parameters(call) for line in dummy_argument(one)]
    return [
        f"{head}{unit} {prefix}{call.name}({names})",
        *lines,
        *["integer :: ierror"] * has_ierror(call),
        f"end {unit}",
    ]


def sizeof_subroutine(kind: str, width: int) -> list[str]:
    return [
        f"subroutine wmpi_sizeof_{kind}{width}(x, size, ierror)",
        f"{kind}(kind={width}), dimension(..) :: x",
        "integer :: size, ierror",
        "size = storage_size(x) / 8",
        "ierror = MPI_SUCCESS",
        "end subroutine",
    ]


def module_source(constants: Constants, calls: list[Call]) -> list[str]:
    sizes = [(kind, width) for kind, widths in (SIZEOF_KINDS | {"character": (1,)}).items() for width in widths]
    return [
        "module mpi",
        "implicit none",
        *constant_lines(constants),
        "interface",
        *(line for call in calls if call.has_fortran for name in ("MPI_", "PMPI_") for line in interface(call, name)),
        "subroutine MPI_F_sync_reg(buf)",
        *dummy_argument(Parameter("buf", "buffer")),
        "end subroutine",
        "end interface",
        "interface MPI_Sizeof",
        *(f"module procedure wmpi_sizeof_{kind}{width}" for kind, width in sizes),
        "end interface",
        "contains",
        *(line for kind, width in sizes for line in sizeof_subroutine(kind, width)),
        "end module",
    ]
