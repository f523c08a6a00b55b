"""The files that a run reads: what identifies them, and how they are packed for a worker that lacks them."""

import hashlib
import json
import os
import re
import stat
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from weir.errors import InputError, RunError
from weir.files import digest_of_file

_PIECE_BYTES = 16 << 20
_LIBRARIES = "/.weir-libraries"
# The C library belongs with the worker's own loader.
_C_LIBRARY = re.compile(r"lib(c|m|mvec|dl|rt|pthread|resolv|util)\.so|ld-")
# It ends the name of a folder that a guest has listed.
_LISTED = "/."

Entry = dict[str, Any]
Piece = tuple[str, bytes, bool]
_Stamp = tuple[int, int, int, int]


@dataclass(frozen=True)
class Cargo:
    """The program and the files of a run."""

    contents: str  # a hash of what the run sees of them, wherever they are
    packing_list: str  # the digest of the list that tells a worker where each goes
    stamps: tuple[tuple[str, _Stamp], ...]

    def changed_file(self) -> str | None:
        return next((path for path, stamp in self.stamps if _stamp(path) != stamp), None)


def digest_of(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return (0, 0, 0, 0)
    return (status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode)


def _libraries(path: str) -> dict[str, str]:
    """The shared libraries that a program or plugin needs, by the name that it asks for."""
    listing = os.fsdecode(subprocess.run(["ldd", path], capture_output=True, check=False).stdout)
    found = re.findall(r"^\t([^/\s]+) => (/.*) \(0x\w+\)$", listing, re.MULTILINE)
    return {name: library for name, library in found if not _C_LIBRARY.match(name)}


def _is_shared_object(path: str) -> bool:
    with open(path, "rb") as file:
        header = file.read(18)
    return header.startswith(b"\x7fELF") and header[16:] == b"\3\0" and ".so" in PurePosixPath(path).suffixes


def _folders_on_the_way(path: str) -> Iterator[str]:
    """Those that `path` enters and leaves again by '..', which a copy needs although they hold nothing."""
    parts = PurePosixPath(path).parts
    return (os.path.normpath(PurePosixPath(*parts[:at])) for at, part in enumerate(parts) if part == "..")


class Hold:
    """Hashes each file once, and knows where to find the bytes of every digest that it has given out."""

    def __init__(self, program: Path, cwd: str) -> None:
        self._program = str(program)
        self._cwd = cwd
        self._sources: dict[str, str | bytes] = {}
        self._stamps: dict[str, _Stamp] = {}
        self._digest = cache(self._hash)
        self._libraries = cache(_libraries)
        self.pack = cache(self._pack)

    def _hash(self, path: str) -> str:
        self._stamps[path] = _stamp(path)
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise InputError(f"'{path}' can be read only once, and a sweep reads it for each point; save it to a file")
        digest = digest_of_file(path)
        self._sources[digest] = path
        return digest

    def _state(self, name: str) -> str:
        """As `opened` in result.json gives it."""
        path = os.path.join(self._cwd, name)
        if name.endswith(_LISTED) and os.path.isdir(path):
            return hashlib.sha256(b"/".join(sorted(os.listdir(os.fsencode(path))))).hexdigest()
        if not os.path.isfile(path):
            return "folder" if os.path.isdir(path) else "special" if os.path.exists(path) else "missing"
        try:
            return self._digest(path)
        except OSError:
            return "unreadable"

    def differing(self, opened: Mapping[str, str]) -> list[str]:
        """Of the names that a run's guests opened, those that lead to something else here and now."""
        return [name for name, state in opened.items() if self._state(name) != state]

    def may_travel(self, name: str) -> bool:
        """A worker gets no more than a guest here could open."""
        path = Path(self._cwd, name)
        return (path.is_file() or path.is_dir()) and path.resolve().is_relative_to(Path(self._cwd).resolve())

    def _inside(self, folder: str) -> Iterator[Entry]:
        """With each one's mode, time and owners, since guests see those."""
        self._stamps.setdefault(folder, _stamp(folder))
        for item in sorted(os.scandir(folder), key=lambda item: item.name):
            seen = item.stat(follow_symlinks=False)
            status = [stat.S_IMODE(seen.st_mode), seen[stat.ST_MTIME], seen.st_uid, seen.st_gid]
            entry = {"path": item.path, "status": status}
            if item.is_symlink():
                yield entry | {"target": os.readlink(item.path)}
            elif item.is_dir():
                yield entry
                yield from self._inside(item.path)
            elif item.is_file():
                yield entry | {"digest": self._digest(item.path)}

    def _entries(self, path: str) -> list[Entry]:
        if os.path.isdir(path):
            return [{"path": path}, *self._inside(path)]
        return [{"path": path, "digest": self._digest(path)}]

    def _pack(self, files: tuple[str, ...], opened: tuple[str, ...] = ()) -> Cargo:
        """`files` are absolute, and in the order in which the system names them. `opened` are what guests ask for."""
        try:
            groups = [self._entries(path) for path in (self._program, *files)]
            libraries = dict(self._libraries(self._program))
            for plugin in filter(_is_shared_object, filter(os.path.isfile, files)):
                libraries |= self._libraries(plugin)
            groups += [self._entries(libraries[name]) for name in sorted(libraries)]
            places = [os.path.join(self._cwd, name) for name in opened]
            listed = [item.path for at in places if at.endswith(_LISTED) for item in os.scandir(at)]
            places += filter(self.may_travel, listed)
            asked_for = [{"path": at} if os.path.isdir(at) else self._entries(at)[0] for at in places]
        except OSError as error:
            raise InputError(f"cannot read '{error.filename}': {error.strerror}") from None
        seen = [[entry | {"path": entry["path"][len(group[0]["path"]) :]} for entry in group] for group in groups]
        paths = [entry["path"] for group in groups for entry in group]
        stamps = tuple((path, self._stamps[path]) for path in paths if path in self._stamps)

        entries = [entry for group in groups[: 1 + len(files)] for entry in group] + asked_for
        entries += [{"path": f"{_LIBRARIES}/{name}", "digest": self._digest(at)} for name, at in libraries.items()]
        entries += [{"path": folder} for path in files for folder in _folders_on_the_way(path)] + [{"path": self._cwd}]
        listing = {"entries": _by_place(entries), "libraries": _LIBRARIES}
        self._sources[digest_of(listing)] = json.dumps(listing).encode()
        return Cargo(digest_of(seen), digest_of(listing), stamps)

    def _pieces(self, digest: str) -> Iterator[Piece]:
        source = self._sources[digest]
        if isinstance(source, bytes):
            yield digest, source, True
            return
        check = hashlib.sha256()
        try:
            with open(source, "rb") as file:
                while data := file.read(_PIECE_BYTES):
                    check.update(data)
                    yield digest, data, False
        except OSError as error:
            raise RunError(f"cannot read '{source}': {error.strerror}") from None
        if check.hexdigest() != digest:
            raise RunError(f"'{source}' changed during the sweep")
        yield digest, b"", True

    def parcels(self, digests: Iterable[str]) -> Iterator[list[Piece]]:
        """Large files in several, and small ones together."""
        parcel: list[Piece] = []
        size = 0
        for digest in digests:
            for piece in self._pieces(digest):
                parcel.append(piece)
                size += len(piece[1])
                if size >= _PIECE_BYTES:
                    yield parcel
                    parcel, size = [], 0
        if parcel:
            yield parcel


def _by_place(entries: list[Entry]) -> list[Entry]:
    """One entry for each place in the worker's copy, with a folder before what is in it."""
    places: dict[str, Entry] = {}
    for entry in entries:
        path = "/" + os.path.normpath(entry["path"]).lstrip("/")
        known = places.get(path, {})
        if "digest" in entry and known.get("digest", entry["digest"]) != entry["digest"]:
            raise InputError(f"'{entry['path']}' leaves a symbolic link by '..'; name it by its real path")
        places[path] = known | entry | {"path": path}
    # A link that the run also reads through becomes what it leads to.
    parents = {str(parent) for path in places for parent in PurePosixPath(path).parents}
    for path, entry in places.items():
        if "digest" in entry or path in parents:
            entry.pop("target", None)
    return sorted(places.values(), key=lambda entry: entry["path"].split("/"))
