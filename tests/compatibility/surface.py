"""What the sources offer a program: declarations, the headers that reach them, and other names."""

import re
from collections.abc import Iterable, Iterator

from declarations import FUNCTION, NAMED, TYPE, public_declarations, statements
from generate import SOURCE, reached_from

ROOT = SOURCE.parent


def one_line(code: str) -> str:
    """Without comments, layout, or words that only allow more."""
    code = re.sub(r"//.*|\b(inline|noexcept)\b", "", code)
    return re.sub(r"(?<=[(<{]) | (?=[)>};,])|, ?(?=\};)", "", " ".join(code.split()))


def is_data(member: str) -> bool:
    """In a type's template arguments, a parenthesis makes no function."""
    return not (NAMED.match(member) or member.startswith(("static ", "friend ", "template "))
                or FUNCTION.match(outermost(member)))


def outermost(code: str) -> str:
    """Without template arguments."""
    while (shorter := re.sub(r"(?<=\w)<[^<>]*>", "", code)) != code:
        code = shorter
    return code


def entries(code: str, scope: str = "") -> Iterator[str]:
    """One for each declaration. A class's own lists its data members, whose order counts."""
    for statement in statements(code):
        if statement.body is None or not TYPE.match(statement.head):
            if not scope or not is_data(statement.head):
                yield scope + one_line(statement.head)
            continue
        data = [member.head for member in statements(statement.body)
                if member.body is None and is_data(member.head)]
        yield scope + one_line("\n".join([statement.head, "{", *data, "};"]))
        yield from entries(statement.body, f"{scope}{statement.name}: ")


def declared_in(header: str) -> list[str]:
    return [entry for each in public_declarations(header) for entry in entries(each.code)]


def extends(new: str, old: str) -> bool:
    """The same, or with more at the end: data members, enumerators or parameters with defaults."""
    if old.endswith("};") and re.search(r"\b(class|struct|enum) \w+[^(=]*\{", old):
        stem = old.removesuffix("};")
        rest = new.removeprefix(stem)
        return new.startswith(stem) and (stem.endswith(("{", ";")) or rest[:1] in "},")
    for end in re.finditer(r"\)", old):
        before, after = old[:end.start()], old[end.start():]
        if new.startswith(before) and new.endswith(after):
            added = outermost(new[len(before):-len(after)])
            if re.match(r"[^,=]+=" if before.endswith("(") else r", [^,=]+=", added):
                return True
    return new == old


def lost(old: Iterable[str], new: list[str]) -> list[str]:
    same = set(new)
    return [entry for entry in old
            if entry not in same and not any(extends(each, entry) for each in new)]


def public_headers() -> dict[str, list[str]]:
    """The texts that each brings with it."""
    return {header.name: [part.read_text() for part in reached_from(header, set())]
            for header in sorted((SOURCE / "meshpack").glob("*.hpp"))}


def declarations() -> list[str]:
    texts = dict.fromkeys(text for texts in public_headers().values() for text in texts)
    return [entry for text in texts for entry in declared_in(text)]


def names() -> dict[str, str]:
    """Those that each header gives, the documented macros, and CMake's options, as words."""
    headers = public_headers()
    of_text = {text: {each.name for each in public_declarations(text)}
               for text in {text for texts in headers.values() for text in texts}}
    found = {name: set().union(*(of_text[text] for text in texts))
             for name, texts in headers.items()}

    code = "".join([*of_text, (SOURCE / "meshpack/core/config.hpp.in").read_text()])
    documented = re.findall(r"MESHPACK_\w+", (ROOT / "docs/reference/README.md").read_text())
    found["macros"] = set(re.findall(r"^#(?:cmake)?define(?:01)? (\w+)", code, re.M))
    found["macros"] &= set(documented)

    cmake = "".join(path.read_text() for path in [ROOT / "CMakeLists.txt", *ROOT.glob("cmake/*")])
    found["CMake options"] = {option or cached for option, cached in re.findall(
        r"option\((MESHPACK_\w+)|set\((MESHPACK_\w+) \S+ CACHE", cmake)}
    return {owner: " ".join(sorted(words)) for owner, words in found.items()}
