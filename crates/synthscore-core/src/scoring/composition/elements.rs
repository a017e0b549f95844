//! What the networks are told about an element before they learn anything.
//!
//! Trained models depend on these tables, so a change to them needs new recipes.

use std::{ops::RangeInclusive, sync::LazyLock};

use synthscore_chem::{charge::is_metal, element::Element};

pub const FAMILIES: usize = 23;
pub const PROPERTIES: usize = 4;

// The families that rules name.
pub const ALKALI_METALS: usize = 1;
pub const RARE_EARTHS: usize = 4;
/// From titanium's group to the platinum metals.
pub const TRANSITION_METALS: RangeInclusive<usize> = 6..=10;
/// The groups of silicon, phosphorus and sulfur.
pub const COVALENT: [usize; 3] = [15, 17, 19];
pub const HALOGENS: [usize; 2] = [20, 21];

/// Covalent radii in pm, as in Magpie.
#[rustfmt::skip]
const RADII: [u16; Element::COUNT] = [
    31, 28, 128, 96, 84, 76, 71, 66, 57, 58, 166, 141, 121, 111, 107, 105, 102, 106,
    203, 176, 170, 160, 153, 139, 139, 132, 126, 124, 132, 122, 122, 120, 119, 120, 120, 116,
    220, 195, 190, 175, 164, 154, 147, 146, 142, 139, 145, 144, 142, 139, 139, 138, 139, 140,
    244, 215, 207, 204, 203, 201, 199, 198, 198, 196, 194, 192, 192, 189, 190, 187, 187, 175,
    170, 162, 151, 144, 141, 136, 136, 132, 145, 146, 148, 140, 150, 150, 260, 221, 215, 206,
    200, 196, 190, 187,
];

/// Which group of elements that stand in for each other in crystals this one belongs to.
#[inline]
pub fn family(element: Element) -> usize {
    const TABLE: [u8; Element::COUNT] = {
        let (mut table, mut index) = ([0; _], 0);
        while index < Element::COUNT {
            table[index] = family_of(index + 1);
            index += 1;
        }
        table
    };
    TABLE[element.index()].into()
}

#[rustfmt::skip]
const fn family_of(atomic_number: usize) -> u8 {
    match atomic_number {
        1 => 0,
        3 | 11 | 19 | 37 | 55 | 87 => 1, // alkali metals
        20 | 38 | 56 | 88 => 2,          // Ca Sr Ba Ra
        4 | 12 | 30 | 48 | 80 => 3,      // Be Mg Zn Cd Hg
        21 | 39 | 57..=71 | 89 => 4,     // rare earths
        90.. => 5,                       // actinides
        22 | 40 | 72 => 6,               // Ti Zr Hf
        23 | 41 | 73 => 7,               // V Nb Ta
        24 | 42 | 74 | 43 | 75 => 8,     // Cr Mo W Tc Re
        25..=28 => 9,                    // Mn Fe Co Ni
        44..=46 | 76..=78 => 10,         // platinum metals
        29 | 47 | 79 => 11,              // Cu Ag Au
        13 | 31 | 49 | 81 => 12,         // Al Ga In Tl
        5 => 13,
        6 => 14,
        14 | 32 | 50 | 82 => 15, // Si Ge Sn Pb
        7 => 16,
        15 | 33 | 51 | 83 => 17, // P As Sb Bi
        8 => 18,
        16 | 34 | 52 | 84 => 19, // S Se Te Po
        9 => 20,
        17 | 35 | 53 | 85 => 21, // Cl Br I At
        _ => 22,                 // noble gases
    }
}

/// Electronegativity, radius, atomic number and metallic character, each scaled to about ±1.
#[inline]
pub fn properties(element: Element) -> [f32; PROPERTIES] {
    static TABLE: LazyLock<Vec<[f32; PROPERTIES]>> = LazyLock::new(|| {
        let scaled = |element: Element| {
            [
                element.electronegativity() - 2.0,
                (f32::from(RADII[element.index()]) - 140.0) / 40.0,
                (f32::from(element.number()) - 40.0) / 30.0,
                f32::from(is_metal(element)),
            ]
        };
        Element::all().map(scaled).collect()
    });
    TABLE[element.index()]
}
