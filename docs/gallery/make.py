"""Makes the gallery's pictures again: all of them, or those of the decks that are named.

    python3 docs/gallery/make.py build/openmp/bin [NAME...]

Each is a run's own PNG output, cut to its frame and shrunk with Pillow.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

FOLDER = Path(__file__).resolve().parent
EXAMPLES = FOLDER.parents[1] / "example"
SIDE = 224
COLOURS = 128
INK = (38, 38, 46)

# For each deck: the component to show, and keys of the picture or overrides of the deck.
PICTURES = {
    "advection": "dye outlines=true",
    "sparse_advection": "material_5 outlines=true",
    "wind": "prim_density log_scale=true",
    "cooling": "prim_density log_scale=true mesh/numlevel=2",
    "wave": "u outlines=true",
    "implicit": "heat outlines=true",
    "sod": "prim_density",
    "linear_wave": "cons_density",
    "blast": "prim_density outlines=true mesh/numlevel=3",
    "blast_cylindrical": "prim_density mesh/numlevel=2",
    "blast_spherical": "prim_density mesh/numlevel=2",
    "kh": "prim_density",
    "kh_viscous": "prim_scalar_0 mesh/nx1=64 mesh/nx2=128",
    "lw_implode": "prim_density",
    "rayleigh_taylor": "prim_density",
    "cloud": "prim_density log_scale=true mesh/numlevel=2",
    "turbulence": "prim_density",
    "diffusion": "prim_velocity_2",
    "jeans": "potential",
    "collapse": "prim_density log_scale=true outlines=true",
    "disk": "prim_density time/tlim=6.3",
    "bondi": "prim_velocity_1",
    "brio_wu": "prim_density",
    "linear_wave_mhd": "cons_density",
    "cpaw": "cons_magnetic_field_3",
    "field_loop": "prim_magnetic_field_1",
    "orszag_tang": "prim_density mesh/numlevel=2",
    "magnetized_blast": "prim_density mesh/numlevel=2",
    "ring": "prim_pressure",
    "torus": "prim_density log_scale=true time/tlim=3.2",
}


def final_picture(programs: Path, name: str) -> Image.Image:
    deck, = EXAMPLES.glob(f"**/{name}.in")
    component, *keys = PICTURES[name].split()
    own = ["file_type=png", "id=gallery", "dn=1000000", "outlines=false", f"variables={component}"]
    overrides = dict((key if "/" in key else f"output99/{key}").split("=") for key in own + keys)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([programs / deck.relative_to(EXAMPLES).parts[0], "-i", deck,
                        *map("=".join, overrides.items())],
                       cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return Image.open(next(Path(folder).glob("*.gallery.final.png"))).convert("RGB")


def frame_of(picture: Image.Image) -> tuple[int, int, int, int]:
    """The plot's frame starts with the first long line of ink, and closes below its right end."""
    stroke = bytes(INK) * 100
    top, left = divmod(picture.tobytes().index(stroke) // 3, picture.width)
    right, bottom = left, top
    while picture.getpixel((right + 1, top)) == INK:
        right += 1
    while picture.getpixel((right, bottom + 1)) == INK:
        bottom += 1
    return left, top, right + 1, bottom + 1


def main(programs: str, *names: str) -> None:
    for name in names or PICTURES:
        picture = final_picture(Path(programs).resolve(), name)
        small = picture.crop(frame_of(picture))
        small.thumbnail((SIDE, SIDE), Image.Resampling.BOX)
        small.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2).save(
            FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PICTURES):
        sys.exit(f"{__doc__}\nThe names are: {', '.join(PICTURES)}")
    main(*sys.argv[1:])
