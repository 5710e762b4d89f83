"""What a run shows on a terminal and in a log."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from runner import arguments_for, checkpoints, running

SHORT = {"parthenon/time/nlim": 20, "parthenon/time/ncycle_out": 5, **checkpoints(dn=8)}


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_log_gets_plain_lines(run, ranks):
    text = run("sod", SHORT, ranks=ranks).stdout
    lines = re.findall(r"^cycle=(\d+) time=\S+ dt=\S+ blocks=\d+ rate=\S+ left=(\S+)$", text, re.M)
    assert [int(cycle) for cycle, _ in lines] == [0, 5, 10, 15, 20]
    assert (lines[0][1], lines[-1][1]) == ("?", "0:00:00")
    assert "\033" not in text and "%" not in text


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_terminal_gets_a_bar(run, tmp_path, ranks):
    probe = run.words("/bin/sh", "-c", "[ -t 1 ] || echo pipe", ranks=ranks)
    if ranks > 1 and "pipe" in subprocess.run(probe, capture_output=True, text=True).stdout:
        pytest.skip("this launcher gives its ranks no terminal")
    screen, device = pty.openpty()
    shown = b""
    words = run.words(*arguments_for("sod", SHORT), ranks=ranks)
    with running(words, tmp_path, stdout=device, stderr=device) as process:
        os.close(device)
        with suppress(OSError):  # which is how a terminal reports its end
            while more := os.read(screen, 4096):
                shown += more
        assert process.wait() == 0
    os.close(screen)
    text = shown.decode()
    bars = re.findall(r"\r(\[[#.]+\].*?)\033\[K", text)
    assert re.match(r"\[\.+\] +0% ", bars[0])
    assert re.fullmatch(r"\[#+\] 100%  t=\S+  0:00:00 left  \d+ blocks  \S+ cells/s.*", bars[-1])
    assert max(map(len, bars)) < 80
    assert "cycle=" not in text
    assert text.splitlines()[-1].startswith("zone-cycles/wallsecond = ")


def test_the_table_counts_each_phase_and_stays_within_its_total(run):
    text = run("sod", SHORT).stdout
    rows = re.findall(r"^([a-z]+) +(\d+) +([\d.]+) +[\d.]+$", text, re.M)
    counts = {name: int(count) for name, count, _ in rows}
    assert {"start": 1, "step": 20, "checkpoint": 2, "end": 1}.items() <= counts.items()
    total = float(re.search(r"^total +([\d.]+)$", text, re.M)[1])
    assert 0 < sum(float(seconds) for _, _, seconds in rows) <= total + 1e-3
