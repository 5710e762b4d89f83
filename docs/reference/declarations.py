"""Reads the public declarations of a header. It relies on the layout that clang-format gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# Comments, literals and preprocessor lines, in which a bracket means nothing.
OPAQUE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])'|^\#(?:\\\n|[^\n])*""",
    re.DOTALL | re.MULTILINE)
# A template's parameters and its constraint, with their continuation lines.
TEMPLATE = r"(?:template <(?:.*[^>\n]\n)*?.*>\n(?: +requires.*\n(?: {6,}.*\n)*)? *)?"
TYPE = re.compile(TEMPLATE + r"(class|struct) (?:\[\[\w+\]\] )?(\w+)[^;(]*$")
NAMED = re.compile(TEMPLATE + r"(?:enum class|enum|concept|using) (\w+)")
FUNCTION = re.compile(TEMPLATE + r"[^=(]*?(operator\(\)|operator[^(]+|[\w:~]+)\(")
INTERNAL = re.compile(TEMPLATE + r"(static_assert|friend (class|struct) |(class|struct) \w+;"
                      r"|[^(;=]*\([^)]*\bdetail::(?!ValueOf))")
START = re.compile(r"^ *(?!(?:public|private|protected):)(?=\S)", re.MULTILINE)
PUBLIC_SCOPES = ("namespace meshpack", "namespace meshpack::fluid")
NOISE = re.compile(r"\b(?:MESHPACK_INLINE|KOKKOS_FUNCTION) ")


@dataclass(frozen=True)
class Statement:
    """One declaration, as written."""

    before: str  # blank lines, comments, access labels and preprocessor lines
    head: str  # up to the body, or all of it
    body: str | None  # of a namespace, a class or a function

    @property
    def comment(self) -> str:
        return "\n".join(re.findall(r"^ *///(?!<) ?(.*)$", self.before, re.MULTILINE))

    @property
    def name(self) -> str:
        if match := TYPE.match(self.head) or NAMED.match(self.head) or FUNCTION.match(self.head):
            return match.groups()[-1]
        return re.split(r" =|[{;]", self.head)[0].split()[-1]

    @property
    def is_internal(self) -> bool:
        """Also true of a member that is defined outside its class."""
        return bool(INTERNAL.match(self.head)) or "::" in self.name


def mask(text: str) -> str:
    """The same length of text, with only the code left."""
    return OPAQUE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def closing(code: str, opening: int) -> int:
    depth = 0
    for bracket in re.compile(r"[(){}]").finditer(code, opening):
        depth += 1 if bracket[0] in "({" else -1
        if depth == 0:
            return bracket.start()
    raise ValueError(f"a bracket never closes: {code[opening:opening + 60]}")


def opens_a_body(head: str) -> bool:
    """A brace that initialises follows a name directly, or an equals sign."""
    if not head[-1].isspace() or NAMED.match(head) or head.rstrip().endswith("="):
        return False
    return head.startswith("namespace") or bool(TYPE.match(head)) or ")" in head


def statements(text: str) -> Iterator[Statement]:
    """Those of one scope."""
    code = mask(text)
    done = 0
    while first := START.search(code, done):
        start = at = first.end()
        body = None
        while code[at] != ";" and body is None:
            end = closing(code, at) if code[at] in "({" else at
            if code[at] == "{" and opens_a_body(code[start:at]):
                head, body = text[start:at].rstrip(), text[at + 1:end]
            at = end + 1
        line_end = code.find("\n", at) % (len(code) + 1)
        if body is None:
            head = text[start:line_end]
        yield Statement(text[done:start], head, body)
        done = line_end


def signature(statement: Statement) -> str:
    """The declaration of anything but a class, without its implementation."""
    head = statement.head
    if statement.body is not None:
        head = re.split(r"\s+: ", head)[0] + ";"
    if noise := NOISE.search(head):  # parameters that were aligned with the first stay so
        head = NOISE.sub("", head).replace("\n" + " " * (len(noise[0]) + 6), "\n" + " " * 6)
    return head


def outline(statement: Statement, indent: str = "") -> str:
    """A declaration; for a class, with its public members and their comments."""
    kind = TYPE.match(statement.head)
    if statement.body is None or not kind:
        return signature(statement)
    members = ""
    visible = kind[1] == "struct"
    body = statement.body if "\n" in statement.body else ""
    for member in statements(body):
        labels = re.findall(r"^ *(public|private|protected):", member.before, re.MULTILINE)
        if visible and labels and labels[0] != "public":
            members += "".join(re.findall(r"\n#endif", member.before))
        visible = labels[-1] == "public" if labels else visible
        if visible and not member.is_internal:
            members += member.before + outline(member, indent + "  ")
        elif visible and labels:
            members += f"\n{indent} public:"
    if members.count("\n#if") > members.count("\n#endif"):
        members += "\n#endif"
    members = re.sub(r"^\n\n+", "\n", members)
    return f"{statement.head} {{{members}\n{indent}}};" if members else f"{statement.head} {{}};"


@dataclass(frozen=True)
class Declaration:
    name: str
    comment: str
    code: str


def public_declarations(header: str) -> Iterator[Declaration]:
    """What a header declares in `meshpack` itself, or in `meshpack::fluid`."""
    for scope in statements(header):
        if scope.head not in PUBLIC_SCOPES or scope.body is None:
            continue
        # What stands between the includes and the namespace holds for all that follows.
        shared = re.findall(r"^// (.*)", scope.before.split("#include")[-1], re.MULTILINE)
        for statement in statements(scope.body):
            if not statement.head.startswith("namespace") and not statement.is_internal:
                comment = "\n".join([*shared, "", statement.comment]).strip()
                yield Declaration(statement.name, comment, outline(statement))
                shared = []
