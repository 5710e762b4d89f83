#!/usr/bin/env python3
"""Runs meshpack's benchmarks, and prints each figure beside its target."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import features
from adaptive import adaptive
from block_sizes import sweep
from curved import curved
from elliptic import elliptic
from methods import methods
from peers import Peer, athena_keys, athenak_keys
from physics import peer_gas, physics
from programs import BenchmarkError, Build, execute, find
from reduced import reduced
from scaling import scaling
from wave_rate import wave

LAUNCHER = "mpirun --allow-run-as-root --oversubscribe --bind-to core:overload-allowed -n {ranks}"
OWN_PROGRAMS = ("own_scheme", "stencils", "packs", "sums", "remesh",
                "streams", "tasks", "particles", "dump")
SECTIONS = ("hydro", "mhd", "methods", "physics", "scaling", "replay", "adaptive", "sparse",
            "wave", "curved", "elliptic", "reduced", *OWN_PROGRAMS)


def whole_path(text: str) -> Path:
    """Programs run in a scratch folder."""
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="The status is 1 if a program fails; a missed target is not.")
    parser.add_argument("sections", nargs="*", metavar="section",
                        help=f"any of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--programs", type=whole_path, required=True, metavar="DIR",
                        help="the folder of built programs, build/PRESET/bin")
    parser.add_argument("--output", type=whole_path, metavar="DIR",
                        help="where tables and plots go; by default build/PRESET/results")
    parser.add_argument("--athena", type=whole_path, metavar="PATH",
                        help="an Athena++ built for linear_wave with HLLC, to time on a CPU")
    parser.add_argument("--athena-mhd", type=whole_path, metavar="PATH",
                        help="the same with magnetic fields and HLLD")
    parser.add_argument("--athena-spherical", type=whole_path, metavar="PATH",
                        help="one for blast in spherical_polar coordinates, for `curved`")
    parser.add_argument("--athenak", type=whole_path, metavar="PATH",
                        help="an AthenaK with its built-in problems, for the same kind of device")
    parser.add_argument("--athenak-turb", type=whole_path, metavar="PATH",
                        help="one with the problem turb, for `physics`")
    parser.add_argument("--athenak-cloud", type=whole_path, metavar="PATH",
                        help="one with the problem shock_cloud, for `physics`")
    parser.add_argument("--launcher", default=LAUNCHER, metavar="COMMAND",
                        help="how `scaling` and `elliptic` start ranks (default: %(default)s)")
    arguments = parser.parse_intermixed_args()
    for section in arguments.sections:
        if section not in SECTIONS:
            parser.error(f"there is no section '{section}'; choose from {', '.join(SECTIONS)}")
    for peer in (arguments.athena, arguments.athena_mhd, arguments.athena_spherical,
                 arguments.athenak, arguments.athenak_turb, arguments.athenak_cloud):
        if peer and not peer.is_file():
            parser.error(f"there is no program {peer}")
    return arguments


def sections(arguments: argparse.Namespace, on_gpu: bool) -> dict[str, Callable[[Build], None]]:
    athenak = Peer("AthenaK", arguments.athenak, athenak_keys) if arguments.athenak else None
    own_problems = [binary and Peer("AthenaK", binary, peer_gas)
                    for binary in (arguments.athenak_turb, arguments.athenak_cloud)]

    def uniform(program: str, athena: Path | None) -> Callable[[Build], None]:
        peers = [Peer("Athena++", athena, athena_keys)] if athena and not on_gpu else []
        peers += [athenak] if athenak else []
        return partial(sweep, program, peers,
                       arguments.output or arguments.programs.parent / "results")

    return {"hydro": uniform("hydro", arguments.athena),
            "mhd": uniform("mhd", arguments.athena_mhd),
            "methods": partial(methods, athenak),
            "physics": partial(physics, *own_problems),
            "curved": partial(curved, arguments.athena_spherical
                              and Peer("Athena++", arguments.athena_spherical, athena_keys)),
            "elliptic": partial(elliptic, athenak, arguments.launcher),
            "scaling": partial(scaling, arguments.launcher),
            "replay": features.replay, "adaptive": adaptive, "sparse": features.sparse,
            "wave": wave, "reduced": reduced,
            **{name: partial(features.pass_on, name) for name in OWN_PROGRAMS}}


def main() -> int:
    arguments = parse_arguments()
    try:
        configuration = execute([arguments.programs / "hydro", "-c"])
        kokkos = find(r"^(Kokkos .*)$", configuration)
        has_mpi = find(r"^MPI: (\w+)", configuration) != "no"
    except BenchmarkError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(kokkos)
    on_gpu = kokkos.split()[-1] not in ("OpenMP", "Serial", "Threads")
    build = Build(arguments.programs, on_gpu, has_mpi)
    if build.on_gpu and (arguments.athena or arguments.athena_mhd):
        print("Athena++ is compared with CPU builds only")
    status = 0
    for section in arguments.sections or SECTIONS:
        print(flush=True)
        try:
            sections(arguments, build.on_gpu)[section](build)
        except BenchmarkError as error:
            sys.stdout.flush()
            print(f"error: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
