"""Writes the C functions that Fortran calls, as gfortran names them and passes their arguments."""

from dataclasses import dataclass

from c_binding import c_type, entry_body, profiled, signature
from statements import HANDLES, KINDS, Call, Parameter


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
    receiver = "*ERROR_PLACE(ierror) = " if has_ierror(call) else "" if call.result == "int" else "return "
    # Scalars come first, since lengths are stated in terms of them.
    body = [converted[one].before for one in sorted(converted, key=lambda one: one.length is not None)]
    body += [f"{receiver}{callee}{call.name}({', '.join(arguments)});", *(each.after for each in converted.values())]
    result = {"int": "void", "Aint": "MPI_Aint"}.get(call.result, call.result)
    head = f"{result} mpi_{call.name.lower()}_({', '.join(parameters) or 'void'})"
    return lines + profiled(head, [line for line in body if line], "p")


def binding_source(calls: list[Call]) -> list[str]:
    return ['#include "fortran/fortran.h"', *(line for call in calls if call.has_fortran for line in binding(call))]
