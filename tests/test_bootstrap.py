"""external/bootstrap, on a copy of its folder and with stand-ins for apt, dpkg-query and CMake."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

EXTERNAL = Path(__file__).resolve().parents[1] / "external"
CONFIG = "usr/include/kokkos/KokkosCore_config.h"

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="it needs Debian's dpkg")

# No package is installed. What would change the system is written to the file `changes`.
STAND_INS = {
    "apt-get": """
        case " $* " in
          *" indextargets "*) echo "${SOURCES-stable main file:$MACHINE/archive}" ;;
          *SourceList*" update "*) exit "${ARCHIVE_STATUS:-0}" ;;
          *" download "*) name=${*: -1}; cp "$MACHINE/archive/${name%/*}"_*.deb . ;;
          *) echo "apt-get $*" >>"$MACHINE/changes" ;;
        esac""",
    "dpkg": f"""
        [[ $1 == --configure ]] || exec {shutil.which("dpkg")} "$@"
        echo "dpkg $*" >>"$MACHINE/changes" """,
    "dpkg-query": "exit 1",
    "cmake": '[[ -n ${HAS_KOKKOS:-} && ( $HAS_KOKKOS == now || -e $MACHINE/changes ) ]]',
    "sudo": '[[ $1 == -* ]] || exec "$@"',
}
TOOLS = ("awk bash cat cp dirname dpkg-deb env flock grep head id mkdir mktemp mv rm sed sort "
         "tar tr").split()

Result = subprocess.CompletedProcess[str]


class Machine:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.bin = root / "bin"
        self.prefix = root / "external/prefix/openmp"
        shutil.copytree(EXTERNAL, root / "external", ignore=shutil.ignore_patterns("prefix"))
        self.bin.mkdir()
        (root / "archive").mkdir()
        for name in TOOLS:
            if tool := shutil.which(name):
                (self.bin / name).symlink_to(tool)
        for name, body in STAND_INS.items():
            (self.bin / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
            (self.bin / name).chmod(0o755)

    def publish(self, name: str, files: dict[str, str], more: str = "") -> None:
        tree = self.root / name
        control = (f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: none\n{more}"
                   "Description: none\n")
        for path, text in {"DEBIAN/control": control, **files}.items():
            (tree / path).parent.mkdir(parents=True, exist_ok=True)
            (tree / path).write_text(text)
        (tree / "DEBIAN").chmod(0o755)
        subprocess.run(["dpkg-deb", "-b", tree, self.root / f"archive/{name}_1.deb"], check=True)

    def publish_kokkos(self, number: int) -> None:
        package = "usr/lib/any/cmake/Kokkos/"
        self.publish("libkokkos5", {})
        self.publish("libkokkos-dev", {CONFIG: f"#define KOKKOS_VERSION {number}\n",
                                       package + "KokkosTargets.cmake": "",
                                       package + "KokkosTargets-none.cmake": ""},
                     "Depends: libkokkos5\n")

    def bootstrap(self, preset: str = "openmp", **variables: str) -> Result:
        return subprocess.run([self.root / "external/bootstrap", preset], text=True, timeout=60,
                              env={"PATH": os.fspath(self.bin), "MACHINE": os.fspath(self.root),
                                   **variables},
                              stdin=subprocess.DEVNULL, capture_output=True, check=False)

    def installed_packages(self) -> bool:
        changes = self.root / "changes"
        return changes.exists() and " install " in changes.read_text()

    def assert_refused(self, result: Result, *phrases: str) -> None:
        assert result.returncode == 1, result.stderr
        assert [phrase for phrase in phrases if phrase not in result.stderr] == [], result.stderr
        assert not (self.root / "changes").exists()
        assert {path.name for path in self.prefix.parent.glob("*")} <= {".lock"}


@pytest.fixture
def machine(tmp_path: Path) -> Machine:
    return Machine(tmp_path)


@pytest.mark.parametrize("number, notice", [(40500, False), (50202, False), (50300, True),
                                            (51201, True)])
def test_any_kokkos_up_to_5_is_taken_and_an_untested_one_gets_a_notice(
        machine: Machine, number: int, notice: bool) -> None:
    machine.publish_kokkos(number)
    result = machine.bootstrap()
    assert result.returncode == 0, result.stderr
    assert ("is newer than any" in result.stderr) == notice
    assert str(number) in (machine.prefix / CONFIG).read_text()
    assert machine.installed_packages()


@pytest.mark.parametrize("number, version", [(40401, "4.4.1"), (60000, "6.0.0")])
def test_another_kokkos_is_refused_before_anything_is_installed(
        machine: Machine, number: int, version: str) -> None:
    machine.publish_kokkos(number)
    machine.assert_refused(machine.bootstrap(), version, "Kokkos_ROOT")


@pytest.mark.parametrize("variables, reason", [({"ARCHIVE_STATUS": "100"}, "cannot read Debian"),
                                               ({"SOURCES": ""}, "no Debian mirror")])
def test_an_apt_without_debian_is_refused_before_anything_is_installed(
        machine: Machine, variables: dict[str, str], reason: str) -> None:
    machine.assert_refused(machine.bootstrap(**variables), reason, "Kokkos_ROOT",
                           "MESHPACK_DEBIAN_MIRROR")


def test_a_machine_without_apt_is_told_the_way_on(machine: Machine) -> None:
    (machine.bin / "apt-get").unlink()
    machine.assert_refused(machine.bootstrap(), "no apt", "OPENMP", "Kokkos_ROOT")


@pytest.mark.parametrize("preset, tool", [("sycl-check", "micromamba"), ("cuda-check", "nvcc"),
                                          ("cuda12-check", "micromamba")])
def test_a_missing_tool_is_named_before_anything_is_installed(
        machine: Machine, preset: str, tool: str) -> None:
    machine.assert_refused(machine.bootstrap(preset), tool)


@pytest.mark.parametrize("variables", [{"HAS_KOKKOS": "now", "ARCHIVE_STATUS": "100"},
                                       {"HAS_KOKKOS": "once CMake is installed"}])
def test_an_installed_kokkos_is_used(machine: Machine, variables: dict[str, str]) -> None:
    machine.publish_kokkos(50202)
    result = machine.bootstrap(**variables)
    assert result.returncode == 0, result.stderr
    assert machine.installed_packages()
    assert not machine.prefix.exists()


@pytest.mark.parametrize("variables", [{}, {"CI": "true"}])
def test_the_python_package_can_be_built_and_only_ci_gets_matplotlib(
        machine: Machine, variables: dict[str, str]) -> None:
    result = machine.bootstrap(HAS_KOKKOS="now", **variables)
    assert result.returncode == 0, result.stderr
    words = set((machine.root / "changes").read_text().split())
    assert {"python3-pip", "python3-setuptools", "python3-wheel"} <= words
    assert ("python3-matplotlib" in words) == ("CI" in variables)
