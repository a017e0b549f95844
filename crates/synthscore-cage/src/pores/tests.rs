use std::f64::consts::TAU;

use super::*;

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
    let corners = [[1., 1., 1.], [1., -1., -1.], [-1., 1., -1.], [-1., -1., 1.]].map(Vec3);
    let edges = (0..4).flat_map(|a| (0..a).map(move |b| (corners[a], corners[b])));
    let arcs = edges.flat_map(|(a, b)| {
        (0..=60).map(move |i| (a + (b - a) * (f64::from(i) / 60.0)).unit().unwrap() * 35.0)
    });
    let found = pores(&carbons(arcs)).unwrap();
    assert_eq!(found.windows.len(), 4);
    assert_eq!(found.label(Topology::Tri4Di6), Label::Persistent, "{found:?}");
}
