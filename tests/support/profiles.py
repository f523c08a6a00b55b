"""Reads what --profile writes."""


def folded(out):
    lines = [line.rsplit(" ", 1) for line in (out / "profile.folded").read_text().splitlines()]
    assert len({stack for stack, _ in lines}) == len(lines)
    return {stack: int(cycles) for stack, cycles in lines}
