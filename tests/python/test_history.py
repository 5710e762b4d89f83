"""Histories, whole and otherwise."""

import meshpack
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from made_up import refused
from runner import DATA, Result

HEADING = "# meshpack history\n# [1]=time [2]=mass\n"
ROWS = " 0.0e+00  1.5e+00\n 2.5e-01 -2.0e-10\n"


@pytest.fixture
def read(tmp_path):
    def columns(text):
        (tmp_path / "a.hst").write_bytes(text.encode())
        return {name: list(values) for name, values in meshpack.history(tmp_path / "a.hst").items()}

    return columns


def test_todays_history(blast):
    ours, plain = meshpack.history(blast / "blast.out1.hst"), Result(blast, "", "").history()
    assert list(ours) == list(plain) and list(ours["cycle"]) == [0, 1, 2]
    ours["mass"].fill(0)
    for name in plain:
        assert_array_equal(ours[name], plain[name])
    with refused(ours.path, "no column 'Mass'", "nbtotal, mass"):
        ours["Mass"]


@pytest.mark.parametrize("text", [
    HEADING + ROWS, "# Athena++ history data\n" + HEADING + ROWS,
    "# Athena++ history data\n#  [1]=time     [2]=mass   \n" + ROWS,
    (HEADING + ROWS).replace("\n", "\r\n"), HEADING + ROWS.replace("\n", "\n\n# a note\n"),
    HEADING + ROWS.replace("\n", "\n" + HEADING)])
def test_forms(read, text):
    assert read(text) == {"time": [0, 0.25], "mass": [1.5, -2e-10]}


def test_no_row_and_one_row(read):
    assert read(HEADING) == {"time": [], "mass": []}
    assert read(HEADING + "1 2\n") == {"time": [1], "mass": [2]}


def test_values_that_are_not_finite(read):
    assert_array_equal(read(HEADING + "0 -nan\n1 inf\n")["mass"], [np.nan, np.inf])


def test_a_last_row_that_is_cut_anywhere_is_left_out(read):
    for cut in range(1, 17):
        with pytest.warns(UserWarning, match="a.hst: line 4 is cut off") as caught:
            assert read(HEADING + ROWS[:-cut]) == {"time": [0], "mass": [1.5]}
        assert caught[0].filename == __file__


def test_repeated_names(read):
    assert read("# [1]=a [2]=a [3]=b [4]=a\n1 2 3 4\n") == {
        "a": [1], "a[2]": [2], "b": [3], "a[4]": [4]}


@pytest.mark.parametrize("text, cause", [
    ("", "not a history"), (ROWS, "not a history"), (HEADING[:-3], "not a history"),
    (HEADING + "1\n" + ROWS, "line 3 has 1 values, not 2"), (HEADING + "1 x\n", "line 3 is damag"),
    (HEADING + ROWS + "# [1]=time [2]=KE\n", "line 5 names other columns")])
def test_bad_text_is_refused(read, text, cause):
    with refused("a.hst", cause):
        read(text)


@pytest.mark.parametrize("name, cause", [("hydro.format1.rhdf", "not a history"),
                                         ("absent.hst", "No such file")])
def test_other_files_are_refused(name, cause):
    with refused(name, cause):
        meshpack.history(DATA / name)
