use crate::chem::{composition::Reduced, formula::parse};

pub fn rows(formulas: &str) -> Vec<Reduced> {
    formulas.split(' ').map(|text| parse(text).unwrap().composition.reduced()).collect()
}
