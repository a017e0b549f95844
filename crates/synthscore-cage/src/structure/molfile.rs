//! Writing molfiles, V2000 and V3000.

use synthscore_chem::bonding::unpaired_electrons;
use synthscore_chem::geometry::{Bond, Graph, Vec3};

const V2000_MAX: usize = 999;
const V3000_PREFIX: &str = "M  V30 ";

/// Each atom's spin multiplicity, if it is a radical. A reader would else give it a hydrogen.
fn multiplicities(graph: &Graph) -> Vec<Option<u8>> {
    let multiplicity = |unpaired: u8| (unpaired > 0).then(|| unpaired.min(2) + 1);
    unpaired_electrons(graph).into_iter().map(multiplicity).collect()
}

pub fn write(graph: &Graph, positions: &[Vec3], title: &str) -> String {
    let title = &title[..title.floor_char_boundary(80)];
    let fits = graph.atoms.len().max(graph.bonds.len()) <= V2000_MAX;
    let table = if fits { v2000_table(graph, positions) } else { v3000_table(graph, positions) };
    format!("{title}\n  synthsco          3D\n\n{table}M  END\n")
}

fn v2000_table(graph: &Graph, positions: &[Vec3]) -> String {
    let (atoms, bonds) = (graph.atoms.len(), graph.bonds.len());
    let mut text = format!("{atoms:3}{bonds:3}  0  0  1  0  0  0  0  0999 V2000\n");
    for (atom, Vec3([x, y, z])) in graph.atoms.iter().zip(positions) {
        let (symbol, unused) = (atom.element.symbol(), "  0".repeat(11));
        text += &format!("{x:10.4}{y:10.4}{z:10.4} {symbol:<3} 0{unused}\n");
    }
    for Bond { atoms: [a, b], order } in &graph.bonds {
        text += &format!("{:3}{:3}{order:3}  0\n", a + 1, b + 1);
    }
    for ((atom, multiplicity), number) in graph.atoms.iter().zip(multiplicities(graph)).zip(1..) {
        if atom.charge != 0 {
            text += &format!("M  CHG  1 {number:3} {:3}\n", atom.charge);
        }
        if let Some(multiplicity) = multiplicity {
            text += &format!("M  RAD  1 {number:3} {multiplicity:3}\n");
        }
        if let Some(mass) = atom.isotope {
            text += &format!("M  ISO  1 {number:3} {mass:3}\n");
        }
    }
    text
}

fn v3000_table(graph: &Graph, positions: &[Vec3]) -> String {
    let mut text = "  0  0  0  0  0  0  0  0  0  0999 V3000\n".to_owned();
    let mut add = |entry: &str| text.extend([V3000_PREFIX, entry, "\n"]);
    add("BEGIN CTAB");
    add(&format!("COUNTS {} {} 0 0 1", graph.atoms.len(), graph.bonds.len()));
    add("BEGIN ATOM");
    let multiplicities = multiplicities(graph);
    for ((atom, Vec3([x, y, z])), number) in graph.atoms.iter().zip(positions).zip(1..) {
        let mut entry = format!("{number} {} {x:.4} {y:.4} {z:.4} 0", atom.element.symbol());
        entry.extend((atom.charge != 0).then(|| format!(" CHG={}", atom.charge)));
        entry.extend(multiplicities[number - 1].map(|spin| format!(" RAD={spin}")));
        entry.extend(atom.isotope.map(|mass| format!(" MASS={mass}")));
        add(&entry);
    }
    add("END ATOM");
    if !graph.bonds.is_empty() {
        add("BEGIN BOND");
        for (Bond { atoms: [a, b], order }, number) in graph.bonds.iter().zip(1..) {
            add(&format!("{number} {order} {} {}", a + 1, b + 1));
        }
        add("END BOND");
    }
    add("END CTAB");
    text
}
