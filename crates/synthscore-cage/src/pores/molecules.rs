//! Which atoms to measure, in a file that holds more than one molecule.

use synthscore_chem::bonding::covalent_radius;
use synthscore_chem::diagnostic::{InputError, Warning};
use synthscore_chem::geometry::Element;

use super::diameters::{self, Pores};
use super::spheres::van_der_waals_radius;
use crate::structure::{Structure, centre_of_mass};

/// How much further apart than the sum of their radii two atoms may be, and still be bonded or
/// touch (Å).
const SLACK: f64 = 0.45;
/// A ring has two windows and a bowl has one, so with this many a molecule is a cage.
const WINDOWS_OF_A_CAGE: usize = 3;

/// Measures the largest molecule. Others of its size count too if they are threaded through it,
/// or if it is no cage and they touch it, as the halves of a capsule do.
pub fn measure(structure: &Structure) -> Result<Pores, InputError> {
    let molecules = clusters(structure, covalent_radius);
    if molecules.len() == 1 {
        return diameters::measure(structure);
    }
    let (largest, all) = (&molecules[0], structure.positions().len());
    let alone = diameters::measure(&structure.part(largest))?;
    // Beside a host, a smaller molecule is a guest, a counter-ion or solvent.
    let is_host =
        |molecule: &&Vec<usize>| alone.pore_diameter <= 0.0 || 2 * molecule.len() > largest.len();
    let hosts =
        structure.part(&molecules.iter().filter(is_host).flatten().copied().collect::<Vec<_>>());
    let measured = if largest.len() < 3 {
        // Beads or ions, which make a shape only together.
        structure.clone()
    } else if is_threaded(&hosts, largest.len(), &alone) {
        hosts
    } else if alone.windows.len() >= WINDOWS_OF_A_CAGE {
        structure.part(largest)
    } else {
        let touching = clusters(&hosts, van_der_waals_radius);
        hosts.part(touching.iter().find(|atoms| atoms[0] == 0).unwrap_or(&touching[0]))
    };
    let (count, atoms) = (molecules.len(), measured.positions().len());
    let (mut pores, what) = if atoms == largest.len() {
        (alone, format!("only the largest, of {atoms} atoms, was measured"))
    } else {
        (diameters::measure(&measured)?, format!("{atoms} of its {all} atoms were measured as one"))
    };
    let detail = format!("the structure holds {count} molecules that are not bonded; {what}");
    pores.warnings.push(Warning::new("several_molecules", detail));
    Ok(pores)
}

/// Whether a later atom of `hosts` lies in the cavity of the molecule that its first atoms make.
fn is_threaded(hosts: &Structure, cage_atoms: usize, cage: &Pores) -> bool {
    let (own, others) = hosts.positions().split_at(cage_atoms);
    let centre = centre_of_mass(hosts.graph(), own);
    others.iter().any(|&atom| (atom - centre).length() < cage.pore_diameter / 2.0)
}

/// The sets of atoms that bonds or overlapping spheres join, largest first, each in order.
fn clusters(structure: &Structure, radius: fn(Element) -> f64) -> Vec<Vec<usize>> {
    let (graph, positions) = (structure.graph(), structure.positions());
    let radii: Vec<_> = graph.atoms.iter().map(|atom| radius(atom.element) + SLACK / 2.0).collect();
    let bonded = graph.neighbours();
    let mut left: Vec<_> = (0..positions.len()).rev().collect();
    let mut clusters = Vec::new();
    while let Some(first) = left.pop() {
        let (mut cluster, mut next) = (vec![first], 0);
        while let Some(&atom) = cluster.get(next) {
            cluster.extend(left.extract_if(.., |&mut other| {
                let reach = radii[atom] + radii[other];
                (positions[atom] - positions[other]).length_squared() <= reach * reach
                    || bonded[atom].contains(&other)
            }));
            next += 1;
        }
        cluster.sort_unstable();
        clusters.push(cluster);
    }
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.len()));
    clusters
}
