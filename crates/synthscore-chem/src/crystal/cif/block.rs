//! The values of one data block that decide its composition.

use std::ops::Range;

use crate::diagnostic::{InputCode, InputError};

/// Room for some hundred thousand sites.
const MAX_VALUES: usize = 2_000_000;
const MAX_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Label,
    Symbol,
    X,
    Y,
    Z,
    Occupancy,
    Multiplicity,
    AttachedHydrogens,
    CalcFlag,
    AtomType,
    A,
    B,
    C,
    Alpha,
    Beta,
    Gamma,
    Operation,
    MagneticOperation,
    MagneticCentring,
    GroupNumber,
    Setting,
    GroupName,
    Hall,
    FormulaSum,
    FormulaStructural,
}

impl Tag {
    const COUNT: usize = Self::FormulaStructural as usize + 1;

    /// Knows the old names and the new, in any case, and with a dot in place of an underscore.
    pub fn named(name: &str) -> Option<Self> {
        let mut plain = [0; 48];
        let plain = plain.get_mut(..name.len())?;
        for (plain, byte) in plain.iter_mut().zip(name.bytes()) {
            *plain = if byte == b'.' { b'_' } else { byte.to_ascii_lowercase() };
        }
        Some(match str::from_utf8(plain).ok()?.trim_end_matches('_') {
            "_atom_site_label" => Self::Label,
            "_atom_site_type_symbol" => Self::Symbol,
            "_atom_site_fract_x" => Self::X,
            "_atom_site_fract_y" => Self::Y,
            "_atom_site_fract_z" => Self::Z,
            "_atom_site_occupancy" => Self::Occupancy,
            "_atom_site_symmetry_multiplicity" | "_atom_site_site_symmetry_multiplicity" => {
                Self::Multiplicity
            }
            "_atom_site_attached_hydrogens" => Self::AttachedHydrogens,
            "_atom_site_calc_flag" => Self::CalcFlag,
            "_atom_type_symbol" => Self::AtomType,
            "_cell_length_a" => Self::A,
            "_cell_length_b" => Self::B,
            "_cell_length_c" => Self::C,
            "_cell_angle_alpha" => Self::Alpha,
            "_cell_angle_beta" => Self::Beta,
            "_cell_angle_gamma" => Self::Gamma,
            "_symmetry_equiv_pos_as_xyz" | "_space_group_symop_operation_xyz" => Self::Operation,
            "_space_group_symop_magn_operation_xyz" => Self::MagneticOperation,
            "_space_group_symop_magn_centering_xyz" => Self::MagneticCentring,
            "_symmetry_int_tables_number" | "_space_group_it_number" => Self::GroupNumber,
            "_space_group_it_coordinate_system_code" => Self::Setting,
            "_symmetry_space_group_name_h-m"
            | "_symmetry_space_group_name_h_m"
            | "_space_group_name_h-m"
            | "_space_group_name_h-m_alt"
            | "_space_group_name_h-m_full"
            | "_space_group_name_h-m_ref" => Self::GroupName,
            "_symmetry_space_group_name_hall" | "_space_group_name_hall" => Self::Hall,
            "_chemical_formula_sum" => Self::FormulaSum,
            "_chemical_formula_structural" => Self::FormulaStructural,
            _ => return None,
        })
    }

    pub fn is_of_sites(self) -> bool {
        self as usize <= Self::CalcFlag as usize
    }

    /// Whether its value has spaces, around which careless writers put no quotes.
    pub fn has_spaces(self) -> bool {
        self as usize >= Self::GroupName as usize
    }
}

#[derive(Default)]
pub struct Block {
    pub name: String,
    /// The first fault in its syntax.
    pub error: Option<InputError>,
    text: String,
    columns: [Vec<Range<u32>>; Tag::COUNT],
    values: usize,
}

impl Block {
    pub fn push(&mut self, tag: Tag, value: &str) {
        self.values += 1;
        if self.values > MAX_VALUES || self.text.len() + value.len() > MAX_BYTES {
            let too_many = || InputError::new(InputCode::LimitExceeded, "there are too many sites");
            self.error.get_or_insert_with(too_many);
            return;
        }
        let start = self.text.len() as u32;
        self.text.push_str(value);
        self.columns[tag as usize].push(start..self.text.len() as u32);
    }

    pub fn forget(&mut self, tag: Tag) {
        self.columns[tag as usize].clear();
    }

    pub fn rows(&self, tag: Tag) -> usize {
        self.columns[tag as usize].len()
    }

    /// `None` too for `?` and `.`, which stand for no value.
    pub fn text(&self, tag: Tag, row: usize) -> Option<&str> {
        let Range { start, end } = *self.columns[tag as usize].get(row)?;
        let text = self.text[start as usize..end as usize].trim_ascii();
        (!matches!(text, "" | "?" | ".")).then_some(text)
    }

    pub fn texts(&self, tag: Tag) -> impl Iterator<Item = &str> {
        (0..self.rows(tag)).filter_map(move |row| self.text(tag, row))
    }

    pub fn number(&self, tag: Tag, row: usize) -> Option<f64> {
        number(self.text(tag, row)?)
    }
}

/// Reads `0.2563(5)` without its uncertainty, and `1/3`.
pub fn number(text: &str) -> Option<f64> {
    let text = &text[..text.bytes().position(|byte| byte == b'(').unwrap_or(text.len())];
    let number = text.parse().ok().or_else(|| match text.split_once('/') {
        Some((above, below)) => Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?),
        None => text.replace(',', ".").replace('−', "-").parse().ok(),
    });
    number.filter(|number: &f64| number.is_finite())
}
