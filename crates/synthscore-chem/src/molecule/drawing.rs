//! Skeletal formulas as SVG. RDKit's layout is kept unless its atoms or bonds overlap.

mod perspective;
mod sketch;
#[cfg(test)]
mod tests;

use chematic_depict::{
    BOND_LEN, LabelColors, LabelPaletteTheme, Layout, Point, RenderOptions,
    render_svg_with_label_colors,
};
use chematic_mol::stereo_depiction::with_stereo_depiction_on;
use chematic_smiles::rdkit_2d_coords;

use self::{perspective::Skeleton, sketch::Sketch};
use super::{
    Molecule,
    graph::{Bond, CARBON, Order},
    limits, strict,
};
use crate::{
    diagnostic::{InputCode, InputError},
    geometry::Vec3,
};

/// Laying out takes time that grows faster than the atoms, and more cannot be read anyway.
const MAX_ATOMS: usize = 250;
const MAX_RINGS: usize = 100;
/// RDKit's bond length in a drawing.
const RDKIT_BOND: f64 = 1.5;
/// Half the gap in a bond that passes behind another, in bonds.
const GAP: f64 = 0.12;
const RED: &str = "#e63a1e";
const BLUE: &str = "#1e78e6";

impl Molecule {
    pub fn check_drawable(&self) -> Result<(), InputError> {
        if self.atom_count() > MAX_ATOMS
            || limits::rings(&self.graph).is_none_or(|rings| rings.len() > MAX_RINGS)
        {
            let detail = format!(
                "a molecule to draw or label may have at most {MAX_ATOMS} atoms and {MAX_RINGS} rings"
            );
            return Err(InputError::new(InputCode::LimitExceeded, detail));
        }
        Ok(())
    }

    /// A drawing with stereo wedges. `atom_weights` is empty, or has one weight an atom: positive
    /// ones are shaded red and negative ones blue, the largest the most.
    pub fn svg(&self, atom_weights: &[f32]) -> Result<String, InputError> {
        self.check_drawable()?;
        let atoms = self.atom_count();
        if !atom_weights.is_empty() && atom_weights.len() != atoms
            || atom_weights.iter().any(|weight| !weight.is_finite())
        {
            return Err(InputError::option(format!(
                "give a finite weight for each of {atoms} atoms"
            )));
        }
        let (mut sketch, skeleton) = self.flat_layout()?;
        let solids = perspective::untangle(&mut sketch, &skeleton);
        let layout = Layout { coords: sketch.points.iter().copied().map(on_page).collect() };
        let options = RenderOptions { kekulize: true, ..RenderOptions::default() };
        let labels = LabelColors::accessible(LabelPaletteTheme::Light);
        let mut svg = with_stereo_depiction_on(
            &strict::sanitised(&self.smiles)?,
            &layout,
            |drawn, layout| render_svg_with_label_colors(drawn, layout, &options, &labels),
        );
        // Wedges say which way a centre faces, and a solid that ignores them must not say otherwise.
        if !self.smiles.contains('@') {
            let gaps: String = solids.iter().map(|solid| self.gaps(&sketch, solid)).collect();
            svg.insert_str(svg.len() - "</svg>".len(), &gaps);
        }
        // chematic's own shading would lie under the white boxes that keep bonds out of labels.
        svg.insert_str(svg.len() - "</svg>".len(), &shading(&layout, atom_weights));
        Ok(svg)
    }

    fn flat_layout(&self) -> Result<(Sketch, Skeleton), InputError> {
        let graph = &self.graph;
        let coordinates =
            rdkit_2d_coords(&strict::unsanitised(&self.smiles)?).map_err(strict::refused)?;
        let points = coordinates.iter().map(|&[x, y]| Vec3([x, y, 0.0]) * (1.0 / RDKIT_BOND));
        let is_saturated =
            |atom| graph.neighbours(atom).all(|(_, bond)| bond.order == Order::Single);
        let corners = (0..graph.atoms.len()).filter_map(|atom| {
            let [(a, _), (b, _)] = Vec::from_iter(graph.links(atom)).try_into().ok()?;
            (graph.atoms[atom].element == CARBON && is_saturated(atom)).then_some([a, atom, b])
        });
        let angle = |atom| f64::to_radians(if is_saturated(atom) { 109.5 } else { 120.0 });
        let mut sketch = Sketch {
            points: points.collect(),
            bonds: graph.bonds.iter().map(ends).collect(),
            corners: corners.collect(),
            cis: Vec::new(),
            trans: Vec::new(),
        };
        if self.smiles.contains(['/', '\\']) {
            let beside = |atom, across| {
                graph.links(atom).map(|link| link.0).filter(move |&other| other != across)
            };
            let doubles = graph.bonds.iter().filter(|bond| bond.order == Order::Double).map(ends);
            let paths = doubles.flat_map(|[b, c]| {
                beside(b, c).flat_map(move |a| beside(c, b).map(move |d| [a, b, c, d]))
            });
            (sketch.cis, sketch.trans) = paths.partition(|&path| sketch.is_cis(path));
        }
        let skeleton = Skeleton {
            rings: limits::rings(graph).unwrap_or_default(),
            angles: (0..graph.atoms.len()).map(angle).collect(),
            ring_bonds: graph.bonds.iter().filter(|bond| bond.in_ring).map(ends).collect(),
            hinges: graph.bonds.iter().filter(|bond| !bond.in_ring).map(ends).collect(),
        };
        Ok((sketch, skeleton))
    }

    /// Where two bonds of a solid cross, breaks the farther one, so that no carbon is seen there.
    fn gaps(&self, sketch: &Sketch, heights: &[(usize, f64)]) -> String {
        let height = |atom| heights.iter().find(|own| own.0 == atom).map(|own| own.1);
        let bonds = self.graph.bonds.iter().filter_map(|bond| {
            let [a, b] = ends(bond);
            Some((bond.order, sketch.ends([a, b]), [height(a)?, height(b)?]))
        });
        let mut lines = String::new();
        // Only a single bond is one line, which can be drawn again over the gap.
        for (_, front, near) in bonds.clone().filter(|bond| bond.0 == Order::Single) {
            for (_, back, far) in bonds.clone() {
                let Some([along, across]) = sketch::crossing(front, back) else { continue };
                if near[0] + (near[1] - near[0]) * along > far[0] + (far[1] - far[0]) * across {
                    let centre = front[0] + (front[1] - front[0]) * along;
                    let reach = (front[1] - front[0]).unit().unwrap_or_default() * GAP;
                    let [a, b] = [centre - reach, centre + reach].map(on_page);
                    for (colour, width) in [("white", 2.0 * GAP * BOND_LEN), ("black", 1.5)] {
                        lines += &format!(
                            "  <path d=\"M{:.2} {:.2}L{:.2} {:.2}\" stroke=\"{colour}\" stroke-width=\"{width:.1}\"/>\n",
                            a.x, a.y, b.x, b.y
                        );
                    }
                }
            }
        }
        lines
    }
}

fn ends(bond: &Bond) -> [usize; 2] {
    bond.ends.map(usize::from)
}

fn on_page(Vec3([x, y, _]): Vec3) -> Point {
    Point::new(x * BOND_LEN, -y * BOND_LEN)
}

fn shading(layout: &Layout, weights: &[f32]) -> String {
    let largest = weights.iter().fold(0.0, |largest, weight| weight.abs().max(largest));
    let mut circles = String::new();
    for (Point { x, y }, &weight) in layout.coords.iter().zip(weights).filter(|atom| *atom.1 != 0.0)
    {
        let (colour, opacity) =
            (if weight > 0.0 { RED } else { BLUE }, 0.45 * weight.abs() / largest);
        circles += &format!(
            "  <circle cx=\"{x:.2}\" cy=\"{y:.2}\" r=\"16\" fill=\"{colour}\" \
             opacity=\"{opacity:.2}\" style=\"mix-blend-mode:multiply\"/>\n"
        );
    }
    circles
}
