"""Every public declaration and name of a release is still there, in the same headers."""

import pytest

import surface
from releases import RELEASES, recorded

# A release's declaration, and a later form that accepts all that it did, such as a wider concept.
RESTATED: dict[str, str] = {
    "template <class Law> concept ConservationLaw = detail::is_real_vec<typename Law::State> && "
    "std::copy_constructible<Law> && requires(const Law& law, int axis, const typename "
    "Law::State& state) {{law.flux(axis, state, state)} -> std::same_as<typename Law::State>; "
    "{law.max_speed(axis, state)} -> std::convertible_to<Real>;};":
        "template <class Law> concept ConservationLaw = detail::is_real_vec<typename Law::State> "
        "&& std::copy_constructible<Law> && (detail::HasFlux<Law> || detail::HasFlux<Law, "
        "Context> || detail::FluxReadsCells<Law>) && (detail::HasSpeed<Law> || "
        "detail::HasSpeed<Law, Context>);",
    "template <class Law> concept MagnetizedLaw = ConservationLaw<Law> && requires(const Law& "
    "law, const typename Law::State& state) {requires Law::magnetic_field> 0 && "
    "Law::magnetic_field + 3 <= Law::State::size; {law.electric_field(state)} -> "
    "std::same_as<Vec<3>>;};":
        "template <class Law> concept MagnetizedLaw = ConservationLaw<Law> && "
        "(Law::magnetic_field> 0) && (Law::magnetic_field + 3 <= Law::State::size) && "
        "(detail::HasElectricField<Law> || detail::HasElectricField<Law, Context>);",
    "template <class Operator> concept Restriction = requires(const Operator& restrict_cells, "
    "const Children<typename Operator::State>& fine) {{restrict_cells(fine)} -> "
    "std::same_as<typename Operator::State>;};":
        "template <class Operator> concept Restriction = std::derived_from<Operator, "
        "detail::PolynomialRestriction> || detail::ReadsStencil<Operator, typename "
        "Operator::State> || detail::RestrictsChildren<Operator>;",
    "template <class Operator> concept Prolongation = requires(const Operator& prolong, const "
    "Cross<typename Operator::State>& coarse) {{prolong(coarse)} -> "
    "std::same_as<Children<typename Operator::State>>;};":
        "template <class Operator> concept Prolongation = std::derived_from<Operator, "
        "detail::PolynomialProlongation> || detail::ReadsStencil<Operator, Children<typename "
        "Operator::State>> || detail::ProlongsCross<Operator>;",
    "Real curl(const Pack& edges, const Cell& cell, int axis, int first = 0);":
        "Real curl(const Pack& vector, const Cell& cell, int axis, int first = 0);",
    "Vec<3> cell_mean(const Pack& faces, const Cell& cell, int first = 0);":
        "Vec<3> cell_mean(const Pack& vector, const Cell& cell, int first = 0);",
}

HEADER = """namespace meshpack {
enum class Lid { off, on };
struct Label {
  int size = 1;  ///< in points
  std::function<void(int)> print{};
};
class Jar {
 public:
  int count() const { return count_; }
  void fill(int count = 1);

 private:
  int count_;
};
template <class T>
void shake(Jar& jar, T times);
}  // namespace meshpack
"""


def lost_by(old: str, new: str) -> list[str]:
    assert HEADER.count(old) == 1
    return surface.lost(surface.declared_in(HEADER), surface.declared_in(HEADER.replace(old, new)))


@pytest.mark.parametrize("old, new", [
    ("on }", "on, ajar }"),
    ("{};\n", "{};\n  bool bold = false;\n"),
    ("  void fill", "  void empty();\n  void fill"),
    ("count = 1", "count = 1, std::pair<int, int> range = {0, 1}"),
    ("count()", "count(bool all = true)"),
    ("T times", "\n           T times"),
    ("in points", "in pixels"),
    ("return count_", "return 0"),
    ("  int count_;", "  long count_;")])
def test_an_addition_is_allowed(old: str, new: str) -> None:
    assert lost_by(old, new) == []


@pytest.mark.parametrize("old, new, loss", [
    ("off, on", "off, ajar, on", "Lid"),
    ("on }", "only }", "Lid"),
    ("  int size", "  bool bold = false;\n  int size", "Label"),
    ("  std::function", "  bool bold = false;\n  std::function", "Label"),
    ("size = 1", "size = 12", "Label"),
    ("  void fill(int count = 1);\n", "", "Jar: void fill"),
    ("  void fill", " private:\n  void fill", "Jar: void fill"),
    ("count = 1", "count = 12", "Jar: void fill"),
    ("count = 1", "count", "Jar: void fill"),
    ("count() const", "count()", "Jar: int count"),
    ("int count()", "long count()", "Jar: int count"),
    ("T times", "T times, int hard, int fast = 0", "shake"),
    ("<class T>", "<std::integral T>", "shake")])
def test_a_removal_or_a_change_is_noticed(old: str, new: str, loss: str) -> None:
    (entry,) = lost_by(old, new)
    assert loss in entry


def test_the_first_release_is_recorded() -> None:
    assert "1.0" in RELEASES


@pytest.mark.parametrize("release", RELEASES)
def test_every_declaration_is_kept(release: str) -> None:
    promised = [RESTATED.get(entry, entry) for entry in recorded(release, "declarations")]
    lost = surface.lost(promised, surface.declarations())
    assert not lost, "\n".join([f"these declarations of {release} are gone or changed:", *lost])


@pytest.mark.parametrize("release", RELEASES)
def test_every_header_macro_and_option_is_kept(release: str) -> None:
    today = surface.names()
    assert [f"{owner}: {name}" for owner, names in recorded(release, "names").items()
            for name in names.split() if name not in today.get(owner, "").split()] == []
