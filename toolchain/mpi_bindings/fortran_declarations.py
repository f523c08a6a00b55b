"""Writes mpif.h and the modules `mpi` and `mpi_f08`.

All three declare the same procedures. Those of `mpi_f08` are typed: a handle or a status is a derived type, which has
the layout of the others' integers.
"""

from fortran_binding import has_ierror, seen_parameters
from statements import ADDRESS_INTEGER, HANDLES, KINDS, Call, Constants, Parameter, parse_parameter

STATUS_SIZE = 6
ONLY_FORTRAN = {"STATUS_SIZE": STATUS_SIZE, "SOURCE": 1, "TAG": 2, "ERROR": 3}
ONLY_FORTRAN |= {"ADDRESS_KIND": 8, "COUNT_KIND": 8, "OFFSET_KIND": 8, "INTEGER_KIND": 4}
# The variables whose addresses mean something, each in a common block of its own. fortran/fortran.h has them too.
SENTINELS = [
    Parameter("BOTTOM", "int"),
    Parameter("IN_PLACE", "int"),
    Parameter("STATUS_IGNORE", "Status"),
    Parameter("STATUSES_IGNORE", "Status", length=""),
    Parameter("UNWEIGHTED", "weights"),
    Parameter("WEIGHTS_EMPTY", "weights"),
]
CALLBACKS = [
    f"{kind}{name}_FN" for kind in ("", "COMM_", "TYPE_", "WIN_") for name in ("NULL_COPY", "DUP", "NULL_DELETE")
]
RESULTS = {"double": "double precision", "Aint": ADDRESS_INTEGER}
SIZEOF_KINDS = {
    "integer": (1, 2, 4, 8, 16),
    "real": (4, 8, 16),
    "complex": (4, 8, 16),
    "logical": (4,),
    "character": (1,),
}
COMPARISONS = {"==": "is_same", "/=": "is_other"}
PREFIXES = ("MPI_", "PMPI_")
# The parameters of each type of callback, which `mpi_f08` names.
CALLBACK_TYPES = {
    "User": "pointer invec, pointer inoutvec, int len, Datatype datatype",
    "Grequest_query": "Aint extra_state, Status status, int ierror",
    "Grequest_free": "Aint extra_state, int ierror",
    "Grequest_cancel": "Aint extra_state, logical complete, int ierror",
    "Datarep_extent": "Datatype datatype, Aint extent, Aint extra_state, int ierror",
    "Datarep_conversion": "pointer userbuf, Datatype datatype, int count, pointer filebuf, Offset position, "
    "Aint extra_state, int ierror",
    **{f"{kind}_errhandler": f"{kind} handle, int error_code" for kind in ("Comm", "File", "Win")},
}
for holder, kind in {"Comm": "Comm", "Type": "Datatype", "Win": "Win"}.items():
    CALLBACK_TYPES[f"{holder}_copy_attr"] = (
        f"{kind} handle, int keyval, Aint extra_state, Aint attribute_val_in, Aint attribute_val_out, logical flag, "
        "int ierror"
    )
    CALLBACK_TYPES[f"{holder}_delete_attr"] = (
        f"{kind} handle, int keyval, Aint attribute_val, Aint extra_state, int ierror"
    )


def type_of(one: Parameter, is_typed: bool) -> str:
    return f"type(MPI_{one.kind})" if is_typed and one.kind in (*HANDLES, "Status") else KINDS[one.kind][1]


def shape_of(one: Parameter, is_typed: bool, last: str) -> str:
    inner = {"Status": [] if is_typed else [str(STATUS_SIZE)], "triples": ["3", last], "weights": [last]}
    extents = inner.get(one.kind, []) + [last] * one.is_array
    return f"({','.join(extents)})" if extents else ""


def constant_lines(constants: Constants, is_typed: bool) -> list[str]:
    numbers = constants.integers | ONLY_FORTRAN | {name: room - 1 for name, room in constants.lengths.items()}
    values = {name: ("integer", str(number)) for name, number in numbers.items()}
    values["DISPLACEMENT_CURRENT"] = (ADDRESS_INTEGER, values["DISPLACEMENT_CURRENT"][1])
    values |= dict.fromkeys(("SUBARRAYS_SUPPORTED", "ASYNC_PROTECTS_NONBLOCKING"), ("logical", ".false."))
    for kind, names in constants.handles.items():
        for number, name in enumerate(names):
            values[name] = (f"type(MPI_{kind})", f"MPI_{kind}({number})") if is_typed else ("integer", str(number))
    values |= {name: values[original] for name, original in constants.synonyms.items()}
    lines = []
    for name, (kind, value) in values.items():
        lines += [f"{kind} MPI_{name}", f"parameter (MPI_{name}={value})"]
    for one in SENTINELS:
        lines.append(f"{type_of(one, is_typed)} MPI_{one.name}{shape_of(one, is_typed, '1')}")
        lines.append(f"common /WMPI_F_{one.name}/ MPI_{one.name}")
    return lines + [f"external MPI_{name}" for name in [*CALLBACKS, "CONVERSION_FN_NULL"]]


def include_file(constants: Constants, calls: list[Call]) -> list[str]:
    """Its lines suit both fixed and free form."""
    lines = constant_lines(constants, is_typed=False)
    for call in calls:
        for prefix in PREFIXES if call.result in RESULTS else ():
            lines += [f"{RESULTS[call.result]} {prefix}{call.name}", f"external {prefix}{call.name}"]
    return [f"      {line}" for line in lines]


def unchecked_argument(name: str) -> list[str]:
    return [f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}", f"type(*), dimension(*) :: {name}"]


def dummy_argument(call: Call, one: Parameter, is_typed: bool) -> list[str]:
    """MPICH's `mpi` checks nothing in a call that has a buffer, so programs pass scalars for arrays there."""
    if one.is_callback:
        return [f"external :: {one.name}"]
    is_lenient = not is_typed and any(other.kind == "buffer" for other in call.parameters)
    if KINDS[one.kind][1] in (("any", "integer") if is_lenient else ("any",)):
        return unchecked_argument(one.name)
    intent = ", intent(in)" * (one.direction == "in")
    return [f"{type_of(one, is_typed)}{intent} :: {one.name}{shape_of(one, is_typed, '*')}"]


def interface(call: Call, prefix: str, is_typed: bool) -> list[str]:
    parameters, name = seen_parameters(call), prefix + call.name
    names = ", ".join([one.name for one in parameters] + ["ierror"] * has_ierror(call))
    head, unit = (f"{RESULTS[call.result]} ", "function") if call.result in RESULTS else ("", "subroutine")
    sees_more = is_typed and any(one.kind == "unseen_pointer" for one in parameters)
    return [
        f"{head}{unit} {name}({names})" + f' bind(C, name="{name.lower()}_f08")' * sees_more,
        *["import"] * is_typed,
        *(line for one in parameters for line in dummy_argument(call, one, is_typed)),
        *[f"integer{', optional' * is_typed} :: ierror"] * has_ierror(call),
        f"end {unit}",
    ]


def interfaces(calls: list[Call], is_typed: bool) -> list[str]:
    lines = [
        line for call in calls if call.has_fortran for name in PREFIXES for line in interface(call, name, is_typed)
    ]
    return ["interface", *lines, "end interface"]


def callback_interfaces() -> list[str]:
    lines = []
    for name, text in CALLBACK_TYPES.items():
        parameters = [parse_parameter(part) for part in text.split(", ")]
        lines.append(f"subroutine MPI_{name}_function({', '.join(one.name for one in parameters)})")
        lines += ["use, intrinsic :: iso_c_binding, only: c_ptr", "import"]
        for one in parameters:
            lines.append(
                f"{'type(c_ptr), value' if one.kind == 'pointer' else type_of(one, is_typed=True)} :: {one.name}"
            )
        lines.append("end subroutine")
    return ["abstract interface", *lines, "end interface"]


def common_module() -> list[str]:
    """What is the same in both modules."""
    sizes = {
        f"wmpi_sizeof_{kind}{width}": f"{kind}(kind={width})"
        for kind, widths in SIZEOF_KINDS.items()
        for width in widths
    }
    lines = ["module wmpi_common", "implicit none", "interface", "subroutine MPI_F_sync_reg(buf)"]
    lines += [*unchecked_argument("buf"), "end subroutine", "end interface"]
    lines += ["interface MPI_Sizeof", *(f"module procedure {name}" for name in sizes), "end interface"]
    for kind in HANDLES:
        lines += [f"type, bind(C) :: MPI_{kind}", "integer :: MPI_VAL", "end type"]
    lines += ["type, bind(C) :: MPI_Status", "integer :: MPI_SOURCE, MPI_TAG, MPI_ERROR"]
    lines += [f"integer :: wmpi_rest({STATUS_SIZE - 3})", "end type"]
    for operator, word in COMPARISONS.items():
        lines += [
            f"interface operator({operator})",
            *(f"module procedure wmpi_{word}_{kind}" for kind in HANDLES),
            "end interface",
        ]
    lines.append("contains")
    for name, kind in sizes.items():
        lines += [f"subroutine {name}(x, size, ierror)", f"{kind}, dimension(..) :: x", "integer :: size"]
        lines += ["integer, optional :: ierror", "size = storage_size(x) / 8", "if (present(ierror)) ierror = 0"]
        lines.append("end subroutine")
    for operator, word in COMPARISONS.items():
        for kind in HANDLES:
            lines += [
                f"elemental logical function wmpi_{word}_{kind}(a, b) result(answer)",
                f"type(MPI_{kind}), intent(in) :: a, b",
            ]
            lines += [f"answer = a%MPI_VAL {operator} b%MPI_VAL", "end function"]
    return [*lines, "end module"]


def module_source(constants: Constants, calls: list[Call]) -> list[str]:
    lines = common_module()
    for name, is_typed in (("mpi", False), ("mpi_f08", True)):
        lines += [f"module {name}", "use wmpi_common", "implicit none", *constant_lines(constants, is_typed)]
        lines += [*interfaces(calls, is_typed), *callback_interfaces() * is_typed, "end module"]
    return lines
