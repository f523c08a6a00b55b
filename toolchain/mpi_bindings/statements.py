"""Reads the statements of MPI's calls and constants in firmware/mpi/interface, whose comments give their form."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

# Each kind of handle, with the class of the error that a null one gives.
HANDLES = {
    "Comm": "COMM",
    "Datatype": "TYPE",
    "Errhandler": "ARG",
    "File": "FILE",
    "Group": "GROUP",
    "Info": "INFO",
    "Message": "REQUEST",
    "Op": "OP",
    "Request": "REQUEST",
    "Win": "WIN",
}
ADDRESS_INTEGER = "integer(kind=8)"
# Each kind of parameter, with its type in C and in Fortran. There, "any" is not checked and "" is left out.
KINDS = {
    "int": ("int", "integer"),
    "logical": ("int", "logical"),
    "index": ("int", "integer"),  # Fortran counts from 1
    "Aint": ("MPI_Aint", ADDRESS_INTEGER),
    "Count": ("MPI_Count", ADDRESS_INTEGER),
    "Offset": ("MPI_Offset", ADDRESS_INTEGER),
    "short_Aint": ("MPI_Aint", "integer"),
    "Status": ("MPI_Status", "integer"),
    "buffer": ("void", "any"),
    "pointer": ("void", "any"),  # like a buffer that cannot be MPI_BOTTOM or MPI_IN_PLACE
    "unseen_pointer": ("void", "any"),  # Fortran has nowhere to put it
    "value": ("void*", ADDRESS_INTEGER),  # of an attribute, or the state of a callback
    "short_value": ("void*", "integer"),
    "string": ("char", "character(len=*)"),
    "trimmed_string": ("char", "character(len=*)"),  # Fortran's leading blanks are dropped too
    "weights": ("int", "integer"),
    "triples": ("int", "integer"),
    "argc": ("int*", ""),
    "argv": ("char***", ""),
    "ellipsis": ("...", ""),
    **{kind: (f"MPI_{kind}", "integer") for kind in HANDLES},
}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str  # one of KINDS, or the name of a callback's type
    direction: str = "in"
    may_be_null: bool = False
    length: str | None = None  # of an array or a string that is written; empty if it is not stated

    @property
    def is_callback(self) -> bool:
        return self.kind.endswith("_function")

    @property
    def is_string(self) -> bool:
        return self.kind.endswith("string")

    @property
    def is_array(self) -> bool:
        return self.length is not None and not self.is_string


@dataclass(frozen=True)
class Call:
    name: str
    result: str
    parameters: tuple[Parameter, ...]
    implementation: str  # the library's function, without its wmpi_
    stated: tuple[Parameter, ...]  # the parameters of the call that this is a variant of
    variant: str = "blocking"
    tells_form: bool = False
    has_fortran: bool = True

    @property
    def tells_language(self) -> bool:
        return any(one.is_callback or one.kind.endswith("value") for one in self.parameters)


@dataclass(frozen=True)
class Constants:
    integers: dict[str, int]
    lengths: dict[str, int]
    errors: dict[str, str]
    handles: dict[str, list[str]]  # by kind, in the order of their numbers in Fortran, from the null one
    types: list[list[str]]
    pairs: list[list[str]]
    synonyms: dict[str, str]


def read_sections(path: Path) -> dict[str, list[str]]:
    """An indented line continues the one before it."""
    text = re.sub(r"\n +", " ", re.sub(r"(?m)^#.*\n", "", path.read_text()))
    _, *parts = re.split(r"(?m)^\[(\w+)\]$", text)
    return {name: body.strip().splitlines() for name, body in zip(parts[::2], parts[1::2], strict=True)}


def parse_parameter(text: str) -> Parameter:
    found = re.fullmatch(r"(?:(out|inout) )?(\w+)(\??) (\w+)(?:\[(.*)\])?", text)
    if found is None or not (found[2] in KINDS or found[2].endswith("_function")):
        raise SystemExit(f"calls.txt: '{text}' is not a parameter")
    return Parameter(found[4], found[2], found[1] or "in", bool(found[3]), found[5])


def variants_of(call: Call, options: dict[str, str]) -> list[Call]:
    without_status = tuple(one for one in call.parameters if one.kind != "Status")
    with_request = (*without_status, Parameter("request", "Request", "out"))
    variants = [
        replace(call, name=options[variant], parameters=with_request, variant=variant)
        for variant in ("task", "at_once", "request", "persistent")
        if variant in options
    ]
    if "split" in options:
        at_end = tuple(one for one in call.parameters if one.kind in ("File", "buffer", "Status"))
        variants.append(replace(call, name=f"{call.name}_begin", parameters=without_status, variant="begin"))
        variants.append(replace(call, name=f"{call.name}_end", parameters=at_end, variant="end"))
    return variants


def parse_calls(line: str) -> list[Call]:
    statement, *option_texts = line.split(" | ")
    found = re.fullmatch(r"(?:(double|Aint) )?([\w, ]+) \((.*)\)", statement)
    options = {word: name for word, _, name in (text.partition(" ") for text in option_texts)}
    if found is None or options.keys() - {"is", "task", "at_once", "request", "persistent", "split", "c_only"}:
        raise SystemExit(f"calls.txt: '{line}' is not a call")
    parameters = tuple(parse_parameter(text) for text in found[3].split(", ") if text)
    calls = []
    for name in found[2].split(", "):
        call = Call(name, found[1] or "int", parameters, options.get("is", name), parameters)
        call = replace(call, tells_form="request" in options, has_fortran="c_only" not in options)
        calls += [call, *variants_of(call, options)]
    return calls


def read_calls(path: Path) -> dict[str, list[Call]]:
    return {name: [call for line in lines for call in parse_calls(line)] for name, lines in read_sections(path).items()}


def read_constants(path: Path) -> Constants:
    rows = {name: [line.split() for line in lines] for name, lines in read_sections(path).items()}
    integers: dict[str, int] = {}
    for first, *rest in rows["integers"]:
        integers |= {name: n for n, name in enumerate(rest, int(first))} if first.isdigit() else {first: int(rest[0])}
    errors = {name: " ".join(words) for name, *words in rows["errors"]}
    integers |= {name: number for number, name in enumerate(errors)}
    handles = {kind: names for kind, *names in rows["handles"]}
    handles["Datatype"] += [row[0] for section in ("types", "pairs", "markers") for row in rows[section]]
    lengths = {name: int(value) for name, value in rows["lengths"]}
    synonyms = {name: original for name, original in rows["synonyms"]}
    return Constants(integers, lengths, errors, handles, rows["types"], rows["pairs"], synonyms)
