//! Skeletal formulas as SVG.

use chematic_depict::{
    BOND_LEN, LabelColors, LabelPaletteTheme, Layout, Point, RenderOptions,
    render_svg_with_label_colors,
};
use chematic_mol::stereo_depiction::with_stereo_depiction_on;
use chematic_smiles::rdkit_2d_coords;

use super::{Molecule, limits, strict};
use crate::diagnostic::{InputCode, InputError};

/// Laying out takes time that grows faster than the atoms, and more cannot be read anyway.
const MAX_ATOMS: usize = 250;
const MAX_RINGS: usize = 100;
/// RDKit's bond length in a drawing.
const RDKIT_BOND: f64 = 1.5;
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
        let coordinates =
            rdkit_2d_coords(&strict::unsanitised(&self.smiles)?).map_err(strict::refused)?;
        let scale = BOND_LEN / RDKIT_BOND;
        let points = coordinates.iter().map(|[x, y]| Point::new(x * scale, -y * scale));
        let layout = Layout { coords: points.collect() };
        let options = RenderOptions { kekulize: true, ..RenderOptions::default() };
        let labels = LabelColors::accessible(LabelPaletteTheme::Light);
        let mut svg = with_stereo_depiction_on(
            &strict::sanitised(&self.smiles)?,
            &layout,
            |drawn, layout| render_svg_with_label_colors(drawn, layout, &options, &labels),
        );
        // chematic's own shading would lie under the white boxes that keep bonds out of labels.
        svg.insert_str(svg.len() - "</svg>".len(), &shading(&layout, atom_weights));
        Ok(svg)
    }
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
