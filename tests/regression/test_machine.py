"""What a run takes of its machine, and what it says of that."""

import os
import re
import shutil
import subprocess

import pytest

from checks import assert_same_bits
from runner import Result, Runner, arguments_for, mesh, within

BRIEF = {"parthenon/time/nlim": 1}
CPUS = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
# The environment that docs/cluster.md recommends.
BOUND = ["env", "-u", "OMP_NUM_THREADS", "OMP_PROC_BIND=spread", "OMP_PLACES=threads"]


def on_cpus(cpus: list[int]) -> list[str]:
    if not CPUS or not shutil.which("taskset"):
        pytest.skip("cannot choose CPUs here")
    return ["taskset", "--cpu-list", ",".join(map(str, cpus))]


def require_backend(run: Runner, *names: str) -> None:
    if not re.search(rf" on ({'|'.join(names)})$", run.command("hydro", "-c").stdout, re.M):
        pytest.skip(f"needs {' or '.join(names)}")


def start_line(result: Result) -> str:
    (line,) = re.findall(r"^running on .*", result.stdout, re.M)
    return str(line)


def crowding(result: Result) -> list[str]:
    return re.findall(r"^warning \(machine\): .* oversubscribed: (\d+ threads share \d+ CPUs?);",
                      result.stderr, re.M)


def test_a_run_starts_with_its_ranks_and_threads(run: Runner) -> None:
    alone = run("sod", BRIEF)
    assert start_line(alone).startswith("running on 1 host: 1 rank with 1 thread")
    assert "oversubscribed" not in alone.stderr
    assert "1 host: 3 ranks with 1 thread each" in start_line(run("sod", BRIEF, ranks=3))


def test_ranks_on_one_cpu_get_a_warning_that_is_none_of_the_decks(run: Runner) -> None:
    crowded = {"ranks": 2, "wrapper": on_cpus(CPUS[:1])}
    result = run("sod", BRIEF, **crowded)
    assert crowding(result) == ["2 threads share 1 CPU"]
    assert "warning:" not in result.stderr
    assert "oversubscribed" not in run("sod", BRIEF, flags=["-n"], **crowded).stderr


def test_too_many_threads_get_a_warning(run: Runner) -> None:
    require_backend(run, "OpenMP")
    result = run("sod", BRIEF, threads=3, wrapper=on_cpus(CPUS[:1]))
    assert start_line(result).endswith("1 rank with 3 threads")
    assert crowding(result) == ["3 threads share 1 CPU"]


def test_one_bound_rank_takes_every_cpu(run: Runner) -> None:
    require_backend(run, "OpenMP")
    result = run("sod", BRIEF, wrapper=[*on_cpus(CPUS[:2]), *BOUND])
    assert f"1 rank with {len(CPUS[:2])} thread" in start_line(result)
    assert crowding(result) == []


def test_ranks_that_are_not_bound_pin_threads_on_each_other(run: Runner) -> None:
    require_backend(run, "OpenMP")
    cpus = CPUS[:4]
    result = run("sod", BRIEF, ranks=2, wrapper=[*on_cpus(cpus), *BOUND])
    assert f"2 ranks with {max(len(cpus) // 2, 1)} thread" in start_line(result)
    assert crowding(result) == ["2 threads share 1 CPU"]


def in_a_job_of(mebibytes: int) -> list[str]:
    """For this command alone, the control groups' files give that limit."""
    script = ("cd /sys/fs/cgroup && mount -t tmpfs none . && cd /sys/fs/cgroup && mkdir memory && "
              f"echo {mebibytes << 20} | tee memory.max >memory/memory.limit_in_bytes")
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", f'({script}) && exec "$@"', "sh"]


def require_a_limit(run: Runner) -> None:
    require_backend(run, "OpenMP", "Serial")
    if not shutil.which("unshare") or subprocess.run([*in_a_job_of(1), "true"]).returncode:
        pytest.skip("cannot mount a file system here")


def test_the_check_of_memory_knows_the_limit_of_the_job(run: Runner) -> None:
    require_a_limit(run)
    case = mesh([128] * 3, [32] * 3)
    refusal = run("linear_wave", case, flags=["-n"], status=2, wrapper=in_a_job_of(128))
    assert "this job has 0.125 GiB" in refusal.stderr
    assert "is fine" in run("linear_wave", case, flags=["-n"], wrapper=in_a_job_of(1024)).stdout


def test_a_projected_picture_must_fit_beside_the_fields(run: Runner) -> None:
    require_a_limit(run)
    picture = {**mesh([1024, 1024], [128, 128]), **within("output9", file_type="png", dt=1)}
    job = in_a_job_of(128)
    assert "is fine" in run("linear_wave", picture, flags=["-n"], wrapper=job).stdout
    refusal = run("linear_wave", {**picture, "output9/projection": "true"}, flags=["-n"], status=2,
                  wrapper=job)
    assert "switch off parthenon/output9/projection" in refusal.stderr


@pytest.mark.parametrize("deck", ["blast", "magnetized_blast"])
def test_device_aware_mpi_changes_no_bit(run: Runner, deck: str) -> None:
    case = {"parthenon/time/nlim": 20, "meshpack/exec/device_aware_mpi": True}
    check = subprocess.run(run.words(*arguments_for(deck, case, ["-n"]), ranks=2),
                           capture_output=True)
    if b"cannot take the GPU's memory" in check.stderr:
        pytest.skip("this MPI takes no pointers to the GPU")
    assert_same_bits(run(deck, case, ranks=2), run(deck, case))
