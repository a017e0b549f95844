//! Skeletal formulas as SVG.

use chematic_core::AtomIdx;
use chematic_depict::{BOND_LEN, Layout, Point, RenderOptions, render_svg_opts};
use chematic_mol::stereo_depiction::with_stereo_depiction_on;
use chematic_smiles::rdkit_2d_coords;

use super::{Molecule, strict};
use crate::diagnostic::{InputCode, InputError};

/// Laying out takes time that grows faster than the atoms, and more cannot be read anyway.
const MAX_ATOMS: usize = 250;
/// RDKit's bond length in a drawing.
const RDKIT_BOND: f64 = 1.5;
const RED: [u8; 3] = [0xe6, 0x3a, 0x1e];
const BLUE: [u8; 3] = [0x1e, 0x78, 0xe6];

impl Molecule {
    pub fn check_drawable(&self) -> Result<(), InputError> {
        if self.atom_count() > MAX_ATOMS {
            let detail =
                format!("a molecule to draw or to label may have at most {MAX_ATOMS} atoms");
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
        let largest = atom_weights.iter().fold(0.0, |largest, weight| weight.abs().max(largest));
        let shaded = (0..).zip(atom_weights).filter(|(_, weight)| **weight != 0.0);
        let options = RenderOptions {
            background: "transparent".into(),
            kekulize: true,
            atom_color_map: shaded
                .map(|(at, weight)| (AtomIdx(at), shade(weight / largest)))
                .collect(),
            ..RenderOptions::default()
        };
        Ok(with_stereo_depiction_on(&strict::sanitised(&self.smiles)?, &layout, |drawn, layout| {
            render_svg_opts(drawn, layout, &options)
        }))
    }
}

/// From blue at -1, through white, to red at 1.
fn shade(weight: f32) -> String {
    let full = if weight > 0.0 { RED } else { BLUE };
    let paled = full.map(|channel| 255 - (f32::from(255 - channel) * weight.abs()).round() as u8);
    format!("#{}", hex::encode(paled))
}
