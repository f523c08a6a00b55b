"""Grep's search code, built natively, against GNU grep. WEIR_FUZZ_ROUNDS lengthens the random tests."""

import io
import os
import random
import subprocess

import pytest
from support.native_driver import ROOT, build_driver

ROUNDS = range(int(os.environ.get("WEIR_FUZZ_ROUNDS", "3")))

# Separated by white space.
ACCEPTED = rb"""
    a ab|ba a| |a a||b () (|a)b (a|b)*abb ^a a$ ^$ ^ $ a^b a$b (^a|b$) (^|_)a ^^a$$ (^)*a x*^a . ^.$ ^..*$ a+b+ a?b?c
    a{2} a{2,} a{,2}b ^a{1,3}$ a{0}b (ab){2,3} a{1}{2} a** a+? a{,} (a*)*b (a*)+$ (a|ab)(c|bcd) (a{0,2}b){2} a{300}
    *a +a ?a {1}a (*a) a|*b ^*a ^+a a$* \b*a { a{ a{1 a{1, a{x} a{1,x} {} ^{} {2,1} a} ) a) (a)) (*)) a{1\,2} {99999,}
    [ab] [^ab] [a-c] []] [^]] []-a] [a-] [-a] [--a] [a^] [\] [\w] [[] [[a] [.] [:] [::] [:a] [:a-b:] [%--] [a-a]
    [[:alpha:]] [[:digit:]] [[:alnum:]] [[:upper:]] [[:lower:]] [[:space:]] [[:blank:]] [[:punct:]] [[:print:]]
    [[:graph:]] [[:cntrl:]] [[:xdigit:]] [^[:alpha:]_] [[:alpha:]-] [[.a.]] [[=a=]] [[.a.]-c] [a-[.c.]] [[.].]] [[.-.]a]
    \w \W \s \S \b \B \< \> \` \' \<a a\> \ba\b \Ba\B ^\B$ \`a a\' \w+\s\w+ \. \* \\ \( \{ \a \n \0 \| ^*[[.a.]]
""".split()
ACCEPTED += [b"", b"a\nb", b"ab\n", b"\n", b"^a\nb$", b"ab\nb\\", b"\xff", b"[\x80-\xff]", b"[a-\xe9]", b"a b"]

REJECTED = rb"""
    ( (a a(b|c (*) (a|+) (^*) ({) [ [a [] [^] [[:alpha:] [[:alpha] [[:nope:]] [[::]] [:alpha:] [^:a:] [b-a] [a-c-e]
    [[:alpha:]-z] [a-[:alpha:]] [[=a=]-z] [[.ab.]] [[..]] [[=ab=]] \ a\ a{} a{2,1} a{1,2,3} a{32768} a{32768,}
    a{1,99999999999} {99999} a{2\,1} \1
""".split()
REJECTED += [b"(a\nb)", b"[a\nb]", b"a\\\nb", b"a*\nb\\"]

SYNTAX = rb"a a b b ab ( ( ) ) | * + ? { } {1} {2,} {,2} , 0 1 ^ $ . [ [ ] ] [^ - : \ \b \< \> \B \w [:alpha:]".split()
ATOMS = [*rb"a a a b b c ab abc bca _ . [ab] [^a] [b-c_] \w \W \s \S".split(), b" ", b"\xe9", b""]
ASSERTIONS = rb"^ $ \b \B \< \> \` \'".split()
REPEATS = rb"* + ? {2} {0} {1,} {2,} {,2} {1,3}".split()


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    return build_driver("grep", tmp_path_factory.mktemp("grep"))


@pytest.fixture
def search(driver, tmp_path):
    """Gives each pattern's matching lines as bytes, or its error as a string."""

    def run(patterns, text, largest_piece):
        (tmp_path / "text").write_bytes(text)
        command = [driver, tmp_path / "text", str(largest_piece)]
        request = b"".join(pattern + b"\0" for pattern in patterns)
        reply = io.BytesIO(subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True).stdout)
        results = []
        for _ in patterns:
            first, rest = reply.readline().decode().rstrip().split(" ", 1)
            results.append(rest if first == "error" else reply.read(int(rest)))
            assert first == "error" or int(first) == results[-1].count(b"\n")
        return results

    return run


def gnu_grep(pattern, text):
    """The matching lines, or None for a bad pattern."""
    environment = {"LC_ALL": "C", "PATH": os.environ["PATH"]}
    done = subprocess.run(["grep", "-aE", "-e", pattern], input=text, capture_output=True, env=environment, check=False)
    assert done.returncode in (0, 1, 2)
    return None if done.returncode == 2 else done.stdout


def differences(search, patterns, text, largest_pieces):
    expected = [gnu_grep(pattern, text) for pattern in patterns]
    return {
        pattern
        for largest in largest_pieces
        for pattern, ours, theirs in zip(patterns, search(patterns, text, largest), expected, strict=True)
        if (None if isinstance(ours, str) else ours) != theirs
    }


def random_text(rng, alphabet, lines, longest):
    return b"\n".join(bytes(rng.choices(alphabet, k=rng.randint(0, longest))) for _ in range(lines))


def random_expression(rng, depth):
    kind = rng.random()
    if depth == 0 or kind < 0.15:
        return rng.choice(ASSERTIONS if rng.random() < 0.15 else ATOMS)
    if kind < 0.35:
        return b"(" + random_expression(rng, depth - 1) + b")" + rng.choice(REPEATS)
    left, right = random_expression(rng, depth - 1), random_expression(rng, depth - 1)
    return b"(" + left + b"|" + right + b")" if kind < 0.5 else left + right


def test_every_construct_matches_what_gnu_grep_matches(search):
    every_byte = b"".join(bytes([byte]) + b"\n" for byte in range(256))
    text = every_byte + b"\n".join(ACCEPTED) + random_text(random.Random(0), b"aaabbc _\0", 300, 8)
    assert [pattern for pattern in ACCEPTED if gnu_grep(pattern, b"") is None] == []
    assert not differences(search, ACCEPTED, text, [512])


def test_what_gnu_grep_rejects_is_rejected(search):
    assert [pattern for pattern in REJECTED if gnu_grep(pattern, b"") is not None] == []
    assert not differences(search, REJECTED, b"a\n", [512])


def test_errors_name_their_cause(search):
    assert search([rb"(a)\1", b"(a", b"[z-a]", b"a\\"], b"", 1) == [
        "back-references are not supported",
        "unmatched (",
        "invalid range in a bracket expression",
        "trailing backslash",
    ]


@pytest.mark.parametrize("text", [b"", b"\n", b"a", b"a\n", b"\n\na", b"b\na\r\n\0a\0"])
def test_ends_of_the_input(search, text):
    assert not differences(search, [b"", b"a", b"^$", b"a$"], text, [1, 512])


def test_source_code_as_real_text(search):
    text = b"".join(path.read_bytes() for path in sorted((ROOT / "handlers/grep").glob("*.[ch]")))
    long_literal = b"Turns an extended regular expression into postfix form"
    patterns = [b"return", b"struct (dfa|nfa)", rb"\<[a-z_]+\(.*\) \{$", b"[0-9]{3}", long_literal, long_literal + b"x"]
    assert not differences(search, patterns, text, [1, 7, 512, 32768])


def test_line_of_megabytes(search):
    text = b"first\n" + b"xy" * 1_500_000 + b"Big Red Bear" + b"z" * 1_000_000 + b"\nlast Bear"
    assert not differences(search, [b"Big Red Bear", b"^(xy)+B.*z$", b"Bear$"], text, [512, 32768])


def test_exponential_automaton_outgrows_the_cache(search):
    text = random_text(random.Random(1), b"ab", 400, 100)
    every_byte = bytes(range(128, 256))  # widens the rows, so that the table fills first
    patterns = [b"a[ab]{14}$", b"a.{40}b$", b"^(a|b)*a(a|b){12}bb$", b"a.{11}$|" + every_byte]
    assert not differences(search, patterns, text, [512])


def test_impossible_anchors_match_nothing(search):
    # GNU grep 3.8 wrongly prints "a" for both, so a long random run may also differ on such a pattern.
    assert search([b"(^a){2,}", b"^$a$"], b"a\naa\n", 512) == [b"", b""]


def test_deep_nesting_needs_no_stack(search):
    assert search([b"(a?" * 20_000 + b"b" + b")" * 20_000], b"ab\nc\n", 512) == [b"ab\n"]


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_expressions(search, seed):
    rng = random.Random(seed)
    patterns = [random_expression(rng, rng.randint(1, 5)) for _ in range(120)]
    text = random_text(rng, b"aaaabbbcc _\0\xe9", 200, 12)
    assert not differences(search, patterns, text, [rng.choice([3, 40, 512])])


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_syntax(search, seed):
    rng = random.Random(seed)
    patterns = [b"".join(rng.choices([*SYNTAX, b"\n"], k=rng.randint(1, 7))) for _ in range(120)]
    patterns = [pattern for pattern in patterns if rb"\1" not in pattern]
    text = b"\n".join(patterns) + random_text(rng, b"aaabb{}1,()*-:] ", 200, 6)
    assert not differences(search, patterns, text, [64])
