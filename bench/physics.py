"""What each piece of physics costs, and the cloud and the turbulence beside AthenaK."""

from dataclasses import dataclass

from peers import GAMMA, Deck, Peer
from programs import DECKS, BenchmarkError, Build, Overrides, cube
from report import at_least, show

EXAMPLE_DECKS = DECKS.parents[1] / "example" / "hydro" / "decks"
BRIEF = {"time/nlim": 22, "time/perf_cycle_offset": 2}
PEER_CYCLES = 5

# The wave's gas is then at 1e5 K, and cools in about a hundred steps.
COOLING = {"units/code_length_cgs": 3e17, "units/code_mass_cgs": 3e26, "units/code_time_cgs": 6e10,
           "hydro/He_mass_fraction": 0.24, "cooling/enable_cooling": "tabular",
           "cooling/table_filename": EXAMPLE_DECKS / "cloud_cooling.txt"}
VISCOUS = {"diffusion/viscosity": "isotropic", "diffusion/mom_diff_coeff_code": 1e-4,
           "diffusion/conduction": "isotropic", "diffusion/thermal_diff_coeff_code": 1e-4}
SELF_GRAVITY = {"gravity/self_gravity": "true", "gravity/four_pi_G": 0.1}
OPEN_ENDS = {f"mesh/{end}x{axis}_bc": "outflow" for axis in "123" for end in "io"}
WAVES = [(a, b, c) for a in range(3) for b in range(-2, 3) for c in range(-2, 3)
         if (a, b, c) > (0, 0, 0) and a * a + b * b + c * c <= 6][-30:]
DRIVEN = {"job/problem_id": "turbulence", "problem/turbulence/accel_rms": 0.5,
          "problem/turbulence/num_modes": len(WAVES),
          **{f"modes/k_{n}_{axis}": count for n, waves in enumerate(WAVES, 1)
             for axis, count in enumerate(waves)}}


@dataclass(frozen=True)
class Piece:
    name: str
    keys: Overrides
    gpu_share: float | None = None


PIECES = (Piece("isothermal", {"hydro/eos": "isothermal", "hydro/iso_sound_speed": 1}, 1.1),
          Piece("uniform gravity", {"hydro/grav_acc3": -0.1}, 0.9),
          Piece("a point mass", {"gravity/GM": 0.01, "gravity/softening": 0.1}, 0.9),
          Piece("self_gravity, periodic", SELF_GRAVITY, 1 / 3),
          Piece("self_gravity, isolated", {**SELF_GRAVITY, **OPEN_ENDS}, 1 / 3),
          Piece("viscosity and conduction", VISCOUS, 0.6),
          Piece("cooling", COOLING, 0.75),
          Piece("driving by 30 modes", DRIVEN, 0.7),
          Piece("lhllc", {"hydro/riemann": "lhllc"}))


def peer_gas(program: str) -> Deck:
    return {"job": {"basename": "gas"}, "mesh": {"nghost": 2}, "time": {"evolution": "dynamic"},
            program: {"eos": "ideal", "gamma": GAMMA, "reconstruct": "plm", "rsolver": "hllc"}}


PEER_TURBULENCE: Deck = {"turb_driving": {"tcorr": 1, "dedt": 0.1, "nlow": 1, "nhigh": 3}}
PEER_CLOUD: Deck = {
    "mesh": {"nghost": 3, **{f"x{axis}{end}": bound for axis in "123"
                             for end, bound in (("min", -4), ("max", 4))},
             **{f"{end}x{axis}_bc": "outflow" for axis in "123" for end in "io"},
             "ix1_bc": "inflow"},
    "hydro": {"rsolver": "hlle", "nscalars": 1, "fofc": "true"},
    "hydro_srcterms": {"ism_cooling": "true", "hrate": 0},
    "units": {"length_cgs": 3e20, "mass_cgs": 3e34, "time_cgs": 2e13, "mu": 0.6},
    "problem": {"Mach": 2, "drat": 100}}
CLOUD_IN_A_CUBE = {"mesh/refinement": "none", "mesh/x2max": 1200, "mesh/x3min": -800,
                   "mesh/x3max": 800, "mesh/ix3_bc": "diode", "mesh/ox3_bc": "diode",
                   "output0/dt": -1, "output1/dt": -1}


def physics(peer_of_turbulence: Peer | None, peer_of_cloud: Peer | None, build: Build) -> None:
    cells = 256 if build.on_gpu else 64
    print(f"physics: {cells}³ cells in 16³ blocks on one {'GPU' if build.on_gpu else 'CPU core'}")

    def rate_of(keys: Overrides) -> float:
        return build.simulate("hydro", DECKS / "uniform_hydro.in", cube(cells, 16), BRIEF,
                              keys).rate

    plain = rate_of({})
    show("plain hydro: zone-cycles/s", plain)
    for piece in PIECES:
        show(f"{piece.name}, over plain hydro", rate_of(piece.keys) / plain,
             at_least(piece.gpu_share if build.on_gpu else None))

    cloud = build.simulate("hydro", EXAMPLE_DECKS / "cloud.in", cube(cells, 16), BRIEF,
                           CLOUD_IN_A_CUBE).rate
    for name, rate, peer, keys in (
            ("turbulence", rate_of(DRIVEN), peer_of_turbulence, PEER_TURBULENCE),
            ("cloud", cloud, peer_of_cloud, PEER_CLOUD)):
        show(f"the {name}: zone-cycles/s", rate)
        if not peer:
            continue
        try:
            theirs = peer.rate("hydro", cells, 16, PEER_CYCLES, keys)
        except BenchmarkError as error:  # such as a lack of memory
            print(f"    {peer.name} failed: {error}")
            continue
        show(f"  {peer.name}: zone-cycles/s", theirs)
        show(f"  meshpack over {peer.name}", rate / theirs, at_least(5))
