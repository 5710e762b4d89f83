"""The API reference shows the headers as they are, and nothing but their public names."""

import sys
from pathlib import Path

REFERENCE = Path(__file__).resolve().parents[1] / "docs" / "reference"
sys.path.insert(0, str(REFERENCE))

from declarations import Declaration, public_declarations  # noqa: E402
from generate import PUBLIC_HEADERS, SOURCE, pages, reached_from  # noqa: E402

HEADER = """#pragma once
namespace meshpack {
namespace detail {
struct Hidden {};
}
class Later;

/// Keeps a brace: {
template <class T = int>
class Jar {
 public:
  Jar(detail::Hidden, int size);
  explicit Jar(int size) : size_{size} { log("}"); }
  /// In items.
  MESHPACK_INLINE int size() const { return size_; }
  int spare{1'000};  ///< trailing

 private:
  int size_;
};

inline int Later::defined_outside() { return 0; }
}  // namespace meshpack
"""


def test_only_public_declarations_are_read_and_without_their_bodies():
    assert list(public_declarations(HEADER)) == [Declaration("Jar", "Keeps a brace: {", """\
template <class T = int>
class Jar {
 public:
  explicit Jar(int size);
  /// In items.
  int size() const;
  int spare{1'000};  ///< trailing
};""")]


def test_the_pages_are_up_to_date():
    written = {path.name: path.read_text() for path in REFERENCE.glob("*.md")}
    assert written == pages(), "run ./dev docs, and check that no public name has changed"


def test_a_public_header_reaches_every_public_name():
    library = SOURCE / "meshpack"
    assert {path.stem for path in library.glob("*.hpp")} == {*PUBLIC_HEADERS, "meshpack"}
    seen = set()
    for name in PUBLIC_HEADERS:
        list(reached_from(library / f"{name}.hpp", seen))
    assert [path for path in set(library.rglob("*.hpp")) - seen
            if any(public_declarations(path.read_text()))] == []
