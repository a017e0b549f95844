"""Writes crystal files in every setting of every space group, with the atoms that a peer counts.

Usage: python tests/reference/generated_crystals.py FOLDER [STRUCTURES_PER_SETTING]. Prints one JSON object,
from each file's name to its atoms.
"""

import json
import random
import sys
import warnings
from collections import Counter
from pathlib import Path

import gemmi
from pymatgen.core import Structure
from pymatgen.entries.computed_entries import ComputedStructureEntry
from pymatgen.io.cif import CifParser

ELEMENTS = ["Li", "O", "Fe", "Ba", "S", "Co"]
Site = tuple[str, list[float], float]


def cell_of(group: gemmi.SpaceGroup) -> list[float]:
    if group.ext == "R":
        return [14, 14, 14, 70, 70, 70]
    if group.crystal_system_str() == "monoclinic":
        return [13, 14, 15, *(90 if axis == "1" else 104 for axis in group.hm.split()[1:])]
    shapes: dict[str, list[float]] = {
        "triclinic": [13, 14, 15, 81, 97, 104],
        "orthorhombic": [13, 14, 15, 90, 90, 90],
        "tetragonal": [14, 14, 16, 90, 90, 90],
        "cubic": [17, 17, 17, 90, 90, 90],
    }
    return shapes.get(group.crystal_system_str(), [14, 14, 16, 90, 90, 120])


def sites_in(group: gemmi.SpaceGroup, rng: random.Random) -> list[Site]:
    """Three sites, mostly on special positions, that stay clear of each other and their images."""
    cell, operations = gemmi.UnitCell(*cell_of(group)), list(group.operations())
    sites: list[Site] = []

    def distance(one: list[float], other: list[float]) -> float:
        step = (a - b - round(a - b) for a, b in zip(one, other, strict=True))
        return float(cell.orthogonalize(gemmi.Fractional(*step)).length())

    for element in rng.sample(ELEMENTS, 3):
        while True:
            x, y, z = (rng.random() for _ in range(3))
            fixed = [0, 0, 0.5, 0.25, 0.125, 0.75]
            position: list[float] = rng.choice(
                [[x, y, z], [x, x, x], [x, 2 * x, z], [x, x, z], [1 / 3, 2 / 3, z], [0, 0, z]]
            )
            position = [rng.choice(fixed) if rng.random() < 0.4 else at for at in position]
            images = [operation.apply_to_xyz(position) for operation in operations]
            if all(not 1e-6 < distance(image, position) < 0.8 for image in images) and all(
                distance(image, other) > 0.8 for image in images for _, other, _ in sites
            ):
                sites.append((element, position, rng.choice([1, 1, 0.85, 0.25])))
                break
    return sites


def cif(group: gemmi.SpaceGroup, symmetry: str, sites: list[Site], decimals: int) -> str:
    names = ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"]
    columns = ["label", "type_symbol", "fract_x", "fract_y", "fract_z", "occupancy"]
    lines = [
        f"data_{group.number}",
        *(f"_cell_{name} {value}" for name, value in zip(names, cell_of(group), strict=True)),
        symmetry,
        "loop_",
        *(f"_atom_site_{column}" for column in columns),
    ]
    for element, position, occupancy in sites:
        coordinates = " ".join(f"{at:.{decimals}f}" for at in position)
        lines.append(f"{element}1 {element} {coordinates} {occupancy}")
    return "\n".join(lines) + "\n"


def by_gemmi(text: str) -> dict[str, float]:
    structure = gemmi.make_small_structure_from_block(gemmi.cif.read_string(text)[0])
    counts = Counter((site.element.name, site.occ) for site in structure.get_all_unit_cell_sites())
    return {element: count * occupancy for (element, occupancy), count in counts.items()}


def by_pymatgen(structure: Structure) -> dict[str, float]:
    return dict(structure.composition.get_el_amt_dict())


def main(folder: Path, repeats: int) -> None:
    rng, atoms = random.Random(1), {}

    def write(name: str, text: str, expected: dict[str, float]) -> None:
        (folder / name).write_text(text)
        atoms[name] = expected

    groups = list(gemmi.spacegroup_table_itb())
    for number, group in enumerate(groups * repeats):
        sites = sites_in(group, rng)
        triplets = "\n".join(f"'{operation.triplet()}'" for operation in group.operations())
        listed = f"loop_\n_symmetry_equiv_pos_as_xyz\n{triplets}"
        exact = cif(group, listed, sites, 8)
        expected = by_gemmi(exact)
        for form, symmetry in [
            ("listed", listed),
            ("name", f"_space_group_name_H-M_alt '{group.xhm()}'"),
            ("hall", f"_space_group_name_Hall\n;{group.hall}\n;"),
        ]:
            write(f"{number}-{form}.cif", cif(group, symmetry, sites, rng.choice([3, 4])), expected)
        if not group.is_reference_setting():
            continue
        structure = CifParser.from_str(exact).parse_structures(primitive=False)[0]
        expected = by_pymatgen(structure)
        write(f"{number}-exact.cif", exact, expected)
        write(f"{number}-pymatgen.cif", structure.to(fmt="cif"), expected)
        entry = ComputedStructureEntry(structure, -1.0, entry_id=str(number))
        write(f"{number}.json", (entry if number % 2 else structure).to_json(), expected)
        if structure.is_ordered:
            write(f"{number}.vasp", structure.to(fmt="poscar"), expected)
    print(json.dumps(atoms))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
