"""Reading CIFs, beside pymatgen and gemmi. Our time includes scoring them and writing the rows."""

import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path

import gemmi
from measure import Cost, command, cost_of, median, report, scaled, serving
from pymatgen.core import Structure
from samples import DATA, scratch


def by_pymatgen(path: Path) -> object:
    return Structure.from_file(path).composition


def by_gemmi(path: Path) -> object:
    """The sites of the whole cell, which it would take Python's time to add up."""
    blocks = gemmi.cif.read_file(str(path))
    return [gemmi.make_small_structure_from_block(one).get_all_unit_cell_sites() for one in blocks]


def gemmi_reads(path: Path) -> bool:
    try:
        return bool(by_gemmi(path))
    except ValueError:
        return False


def seconds_a_file(read: Callable[[Path], object], paths: list[Path]) -> float:
    with warnings.catch_warnings(action="ignore"):
        read(paths[0])
        return cost_of(lambda: [read(path) for path in paths]).cpu / len(paths)


def crystals() -> None:
    """Copies of the real CIFs that gemmi can read too. pymatgen reads each five times."""
    originals = sorted(filter(gemmi_reads, (DATA / "crystals").glob("*.cif")))
    count, folder, archive = scaled(10_000), scratch("crystals"), scratch("crystals.zip")
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number:05}.cif" for number in range(count)]
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for number, path in enumerate(paths):
            path.write_bytes(originals[number % len(originals)].read_bytes())
            packed.write(path, path.name)
    pymatgen = seconds_a_file(by_pymatgen, originals * 5)
    gemmis = seconds_a_file(by_gemmi, paths)

    def job() -> Cost:
        with serving() as service:
            return service.cost(lambda: service.finish(service.submit("compositions", archive)))

    for work, cost in [
        ("A folder of CIFs, command", median(lambda: command("score", "compositions", folder))),
        ("A zip file of CIFs, command", median(lambda: command("score", "compositions", archive))),
        ("A zip file of CIFs, job", median(job)),
    ]:
        ours = cost.cpu / count
        report(work, count, cost, f"{pymatgen / ours:.0f}× pymatgen, {gemmis / ours:.1f}× gemmi")


if __name__ == "__main__":
    crystals()
