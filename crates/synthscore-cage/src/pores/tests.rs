use std::f64::consts::TAU;

use synthscore_chem::geometry::Vec3;

use super::*;
use crate::topology::Topology;

fn carbons(positions: impl IntoIterator<Item = Vec3>) -> Structure {
    let lines: Vec<_> =
        positions.into_iter().map(|Vec3([x, y, z])| format!("C {x} {y} {z}")).collect();
    Structure::read(format!("{}\n\n{}", lines.len(), lines.join("\n")).as_bytes()).unwrap()
}

/// Rings of carbon atoms about the z axis, each at a height and a radius.
fn rings(rings: &[(f64, f64)]) -> Vec<Vec3> {
    let ring = |&(z, radius): &(f64, f64)| {
        (0..24).map(move |atom| {
            let (sin, cos) = (TAU * f64::from(atom) / 24.0).sin_cos();
            Vec3([radius * cos, radius * sin, z])
        })
    };
    rings.iter().flat_map(ring).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.05);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

const BARREL: [(f64, f64); 5] = [(-4.0, 4.0), (-2.0, 5.5), (0.0, 6.0), (2.0, 5.5), (4.0, 3.5)];

#[test]
fn a_barrel_has_a_window_at_each_end() {
    let found = pores(&carbons(rings(&BARREL))).unwrap();
    assert_near(&[found.pore_diameter], &[2.0 * (3.5f64.hypot(4.0) - 1.7)]);
    assert_near(&[found.max_diameter], &[12.0 + 3.4]);
    assert_near(&found.windows, &[8.0 - 3.4, 7.0 - 3.4]);
    assert!(found.pore_diameter_opt > found.pore_diameter + 0.2);
}

#[test]
fn turning_moving_and_reordering_change_nothing() {
    let atoms = rings(&BARREL);
    let axes = Vec3([1.0, 2.0, 3.0]).axes(Vec3([0.3, -1.0, 0.2]));
    let moved = atoms.iter().rev().map(|atom| atom.along(axes) + Vec3([50.0, -7.0, 3.0]));
    let (moved, still) = (pores(&carbons(moved)).unwrap(), pores(&carbons(atoms)).unwrap());
    assert_near(&moved.windows, &still.windows);
    assert_near(&[moved.pore_diameter_opt], &[still.pore_diameter_opt]);
}

#[test]
fn a_closed_shell_has_no_window_and_a_solid_no_cavity() {
    let shell = rings(&[(-4.0, 1.0), (-2.5, 3.2), (0.0, 4.0), (2.5, 3.2), (4.0, 1.0)]);
    let shell = pores(&carbons(shell)).unwrap();
    assert!(shell.pore_diameter > 4.5 && shell.windows.is_empty(), "{shell:?}");
    let atom = pores(&carbons([Vec3::ZERO])).unwrap();
    assert_near(
        &[atom.pore_diameter, atom.pore_diameter_opt, atom.max_diameter],
        &[-3.4, -3.4, 3.4],
    );
    assert!(atom.windows.is_empty());
}

#[test]
fn a_structure_wider_than_any_molecule_is_refused() {
    let scaled = rings(&BARREL).into_iter().map(|atom| atom * 200.0);
    assert!(pores(&carbons(scaled)).unwrap_err().detail.contains("ångströms"));
}

#[test]
fn thin_struts_part_the_windows_of_a_very_large_cage() {
    let found = pores(&carbons(tetrahedral_cage(35.0, 60))).unwrap();
    assert_eq!(found.windows.len(), 4);
    assert_eq!(found.label(Topology::Tri4Di6), Label::Persistent, "{found:?}");
}

fn sized(cavity: f64, windows: &[f64]) -> Pores {
    let (windows, warnings) = (windows.to_vec(), Vec::new());
    Pores {
        pore_diameter: cavity,
        pore_diameter_opt: cavity,
        max_diameter: 20.0,
        windows,
        warnings,
    }
}

#[test]
fn labels_follow_the_windows_and_the_cavity() {
    let label = |cavity, windows: &[f64]| sized(cavity, windows).label(Topology::Tri4Di6);
    assert_eq!(label(5.0, &[4.0, 4.0, 4.0]), Label::Collapsed);
    assert_eq!(label(5.0, &[4.0, 4.0, 4.0, 2.7, 0.5]), Label::Persistent);
    assert_eq!(label(5.0, &[4.0, 4.0, 4.0, 2.5]), Label::Undetermined);
    assert_eq!(label(0.9, &[4.0; 4]), Label::Undetermined);
}

#[test]
fn kinds_of_window_are_compared_apart() {
    assert_eq!(sized(5.0, &[9.0, 8.0, 3.0, 3.0]).alpha(Topology::Tri4TwoDi6), Some(0.025));
    assert_eq!(sized(5.0, &[9.0, 9.0, 9.0, 3.0, 3.0]).alpha(Topology::Tri6Di9), Some(0.0));
}

/// Six arcs of carbon atoms along the edges of a tetrahedron.
fn tetrahedral_cage(radius: f64, steps: u32) -> Vec<Vec3> {
    let corners = [[1., 1., 1.], [1., -1., -1.], [-1., 1., -1.], [-1., -1., 1.]].map(Vec3);
    let edges = (0..4).flat_map(|a| (0..a).map(move |b| (corners[a], corners[b])));
    let arc = |(a, b): (Vec3, Vec3)| {
        let along = move |step| a + (b - a) * (f64::from(step) / f64::from(steps));
        (0..=steps).map(move |step| along(step).unit().unwrap() * radius)
    };
    edges.flat_map(arc).collect()
}

#[test]
fn a_cage_is_measured_without_its_guest_or_its_neighbour() {
    let cage = tetrahedral_cage(8.0, 16);
    let alone = pores(&carbons(cage.clone())).unwrap();
    assert!(alone.warnings.is_empty() && alone.windows.len() == 4, "{alone:?}");
    let guest = vec![Vec3::ZERO, Vec3([1.5, 0.0, 0.0])];
    let neighbour = cage.iter().map(|&atom| atom + Vec3([19.0, 0.0, 0.0])).collect();
    for other in [guest, neighbour] {
        let found = pores(&carbons([cage.clone(), other].concat())).unwrap();
        assert_eq!(found.warnings[0].code, "several_molecules");
        assert_eq!(Pores { warnings: Vec::new(), ..found }, alone);
    }
}

#[test]
fn interlocked_cages_are_measured_as_one() {
    let cage = tetrahedral_cage(12.0, 24);
    let threaded = cage.iter().map(|&atom| Vec3([5.0; 3]) - atom);
    let found = pores(&carbons(cage.iter().copied().chain(threaded))).unwrap();
    assert!(found.warnings[0].detail.contains("300 of its 300 atoms"), "{found:?}");
}
