use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use synthscore_chem::geometry::{Embedder, FieldKind, Vec3};

use super::*;

/// Between them they have every kind of term, in both force fields.
const MOLECULES: [(&str, FieldKind); 6] = [
    ("CC(=O)Nc1ccc(O)cc1", FieldKind::Mmff94),
    ("N#CC#CC[C@H](N)C1CC1", FieldKind::Mmff94),
    ("C/C=N/CCS(=O)(=O)c1ccc([N+](=O)[O-])cc1", FieldKind::Mmff94),
    ("O", FieldKind::Mmff94),
    ("OB(O)c1ccc(C[C@H](C)N)cc1", FieldKind::Uff),
    ("CC#CC[Se]C/C=C/C1CCC1", FieldKind::Uff),
];

/// A conformer shaken out of its minimum, so that every term pulls.
fn shaken(embedder: &Embedder) -> Vec<Vec3> {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let positions = (0..20).find_map(|attempt| embedder.embed(attempt)).unwrap();
    positions.iter().map(|at| Vec3(at.0.map(|x| x + random.random_range(-0.08..0.08)))).collect()
}

fn assert_gradient_matches_differences(field: &mut ForceField, points: &[Point], name: &str) {
    const STEP: f32 = 0.002;
    let mut gradient = vec![[0.0; 4]; points.len()];
    field.evaluate(points, &mut gradient);
    for (atom, axis) in (0..points.len()).flat_map(|atom| [0, 1, 2].map(|axis| (atom, axis))) {
        let [above, below] = [STEP, -STEP].map(|step| {
            let mut moved = points.to_vec();
            moved[atom][axis] += step;
            field.energy(&moved)
        });
        let (slope, difference) = (gradient[atom][axis], (above - below) as f32 / (2.0 * STEP));
        let allowed = 0.1 + 0.002 * slope.abs();
        assert!((slope - difference).abs() < allowed, "{name} {atom}: {slope} for {difference}");
    }
}

#[test]
fn gradients_match_finite_differences() {
    for (smiles, kind) in MOLECULES {
        let embedder = Embedder::new(smiles).unwrap();
        let positions = shaken(&embedder);
        let terms = Terms::new(embedder.graph(), &positions).unwrap();
        assert_eq!(terms.kind, kind, "{smiles}");
        let mut field = ForceField::new(positions.len(), &terms);
        assert_gradient_matches_differences(&mut field, &to_points(&positions), smiles);
    }
}

#[test]
fn restraints_act_only_on_the_wrong_isomer() {
    let embedder = Embedder::new("C/C=C/[C@H](N)O").unwrap();
    let positions = shaken(&embedder);
    let (graph, points) = (embedder.graph(), to_points(&positions));
    let mut field = ForceField::new(points.len(), &Terms::new(graph, &positions).unwrap());
    let free = field.energy(&points);
    let mut stereo = Stereo::of(graph, &positions, embedder.centres(), &embedder.double_bonds());
    field.restrain(&stereo);
    assert!(stereo.holds(&points));
    assert_eq!(field.energy(&points), free);

    stereo.centres[0].atoms.swap(1, 2);
    stereo.double_bonds[0].sign *= -1.0;
    field.restrain(&stereo);
    assert!(!stereo.holds(&points));
    assert!(field.energy(&points) > free + 50.0);
    assert_gradient_matches_differences(&mut field, &points, "restrained");
}

#[test]
fn the_baseline_instruction_set_gives_the_same_energy() {
    for (smiles, _) in MOLECULES {
        let embedder = Embedder::new(smiles).unwrap();
        let positions = shaken(&embedder);
        let terms = Terms::new(embedder.graph(), &positions).unwrap();
        let mut field = ForceField::new(positions.len(), &terms);
        let best = field.energy(&to_points(&positions));
        field.level = Level::baseline();
        assert!((field.energy(&to_points(&positions)) - best).abs() < 1e-3, "{smiles}");
    }
}

#[test]
fn atoms_on_one_spot_give_finite_forces() {
    for (smiles, _) in MOLECULES {
        let graph = Embedder::new(smiles).unwrap().graph().clone();
        let positions = vec![Vec3::ZERO; graph.atoms.len()];
        let mut field = ForceField::new(positions.len(), &Terms::new(&graph, &positions).unwrap());
        let mut gradient = to_points(&positions);
        assert!(field.evaluate(&to_points(&positions), &mut gradient).is_finite(), "{smiles}");
        assert!(gradient.as_flattened().iter().all(|slope| slope.is_finite()), "{smiles}");
    }
}
