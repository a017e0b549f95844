//! The sizes of atoms and ions, and Miedema's heats of mixing.
//!
//! Trained models depend on these tables, so a change to them needs new recipes.

use std::sync::LazyLock;

use synthscore_chem::element::Element;

/// In pm: the atom in a twelve-fold metal, then the usual cation and the anion in six-fold sites.
///
/// The ions are Shannon's, averaged over the usual states for Mn, Fe, Co and Sb. Where no such
/// radius is tabulated, as for most atoms of non-metals, it is an estimate.
#[rustfmt::skip]
const RADII: [[u16; 3]; Element::COUNT] = [
    /* H  */ [ 46,  10, 135], /* He */ [140, 140, 140], /* Li */ [152,  76, 152],
    /* Be */ [112,  45, 112], /* B  */ [ 98,  27,  98], /* C  */ [ 86,  16, 150],
    /* N  */ [ 80,  13, 146], /* O  */ [ 73,  10, 140], /* F  */ [ 71,   8, 133],
    /* Ne */ [154, 154, 154], /* Na */ [186, 102, 186], /* Mg */ [160,  72, 160],
    /* Al */ [143,  54, 143], /* Si */ [132,  40, 195], /* P  */ [128,  38, 190],
    /* S  */ [127,  29, 184], /* Cl */ [120,  27, 181], /* Ar */ [188, 188, 188],
    /* K  */ [227, 138, 227], /* Ca */ [197, 100, 197], /* Sc */ [162,  74, 162],
    /* Ti */ [147,  60, 147], /* V  */ [134,  58, 134], /* Cr */ [128,  62, 128],
    /* Mn */ [130,  80, 130], /* Fe */ [126,  71, 126], /* Co */ [125,  68, 125],
    /* Ni */ [124,  69, 124], /* Cu */ [128,  73, 128], /* Zn */ [137,  74, 137],
    /* Ga */ [141,  62, 141], /* Ge */ [137,  53, 200], /* As */ [139,  46, 200],
    /* Se */ [140,  42, 198], /* Br */ [135,  39, 196], /* Kr */ [202, 202, 202],
    /* Rb */ [248, 152, 248], /* Sr */ [215, 118, 215], /* Y  */ [180,  90, 180],
    /* Zr */ [160,  72, 160], /* Nb */ [146,  64, 146], /* Mo */ [139,  59, 139],
    /* Tc */ [136,  64, 136], /* Ru */ [134,  62, 134], /* Rh */ [134,  66, 134],
    /* Pd */ [137,  86, 137], /* Ag */ [144, 115, 144], /* Cd */ [154,  95, 154],
    /* In */ [167,  80, 167], /* Sn */ [158,  69, 158], /* Sb */ [159,  68, 220],
    /* Te */ [160,  56, 221], /* I  */ [155,  53, 220], /* Xe */ [216,  48, 216],
    /* Cs */ [265, 167, 265], /* Ba */ [222, 135, 222], /* La */ [187, 103, 187],
    /* Ce */ [182, 101, 182], /* Pr */ [182,  99, 182], /* Nd */ [181,  98, 181],
    /* Pm */ [183,  97, 183], /* Sm */ [180,  96, 180], /* Eu */ [204,  95, 204],
    /* Gd */ [180,  94, 180], /* Tb */ [177,  92, 177], /* Dy */ [178,  91, 178],
    /* Ho */ [176,  90, 176], /* Er */ [176,  89, 176], /* Tm */ [176,  88, 176],
    /* Yb */ [194,  87, 194], /* Lu */ [174,  86, 174], /* Hf */ [159,  71, 159],
    /* Ta */ [146,  64, 146], /* W  */ [139,  60, 139], /* Re */ [137,  58, 137],
    /* Os */ [135,  63, 135], /* Ir */ [136,  62, 136], /* Pt */ [138,  62, 138],
    /* Au */ [144, 137, 144], /* Hg */ [151, 102, 151], /* Tl */ [170, 150, 170],
    /* Pb */ [175, 119, 175], /* Bi */ [170, 103, 225], /* Po */ [176,  94, 176],
    /* At */ [170,  62, 170], /* Rn */ [220, 220, 220], /* Fr */ [280, 180, 280],
    /* Ra */ [225, 148, 225], /* Ac */ [188, 112, 188], /* Th */ [179,  94, 179],
    /* Pa */ [163,  90, 163], /* U  */ [156,  89, 156], /* Np */ [155,  87, 155],
    /* Pu */ [159,  86, 159],
];

/// By atomic number, the radius of a second usual cation: Ge(II), Sn(II), Ce(IV), Eu(II), Yb(II),
/// Tl(III) and Pb(IV). Sn(II) is an estimate.
const OTHER_CATIONS: [(usize, u16); 7] =
    [(32, 73), (50, 110), (58, 87), (63, 117), (70, 102), (81, 88), (82, 78)];

/// By atomic number: work function (V), electron density, molar volume (cm³) and hybridisation.
///
/// From de Boer et al., Cohesion in Metals (1988), through matminer.
#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "they are measurements")]
const MIEDEMA: [(u8, [f32; 4]); 73] = [
    ( 1, [5.20, 3.38,  1.70, 0.00]), ( 3, [2.85, 0.94, 13.00, 0.00]),
    ( 4, [5.05, 4.66,  4.90, 0.40]), ( 5, [5.30, 5.36,  4.70, 1.90]),
    ( 6, [6.24, 5.55,  3.26, 2.10]), ( 7, [6.86, 4.49,  4.10, 2.30]),
    (11, [2.70, 0.55, 23.78, 0.00]), (12, [3.45, 1.60, 14.00, 0.40]),
    (13, [4.20, 2.70, 10.00, 1.90]), (14, [4.70, 3.38,  8.60, 2.10]),
    (15, [5.55, 4.49,  8.60, 2.30]), (19, [2.25, 0.27, 45.63, 0.00]),
    (20, [2.55, 0.75, 26.20, 0.40]), (21, [3.25, 2.05, 15.03, 0.70]),
    (22, [3.80, 3.51, 10.58, 1.00]), (23, [4.25, 4.41,  8.36, 1.00]),
    (24, [4.65, 5.18,  7.23, 1.00]), (25, [4.45, 4.17,  7.35, 1.00]),
    (26, [4.93, 5.55,  7.09, 1.00]), (27, [5.10, 5.36,  6.70, 1.00]),
    (28, [5.20, 5.36,  6.60, 1.00]), (29, [4.45, 3.18,  7.12, 0.30]),
    (30, [4.10, 2.30,  9.17, 1.40]), (31, [4.10, 2.25, 11.82, 1.90]),
    (32, [4.55, 2.57,  9.87, 2.10]), (33, [4.80, 3.00, 11.85, 2.30]),
    (37, [2.10, 0.22, 56.07, 0.00]), (38, [2.40, 0.59, 33.93, 0.40]),
    (39, [3.20, 1.77, 19.90, 0.70]), (40, [3.45, 2.80, 14.00, 1.00]),
    (41, [4.05, 4.41, 10.87, 1.00]), (42, [4.65, 5.55,  9.40, 1.00]),
    (43, [5.30, 5.93,  8.64, 1.00]), (44, [5.40, 6.13,  8.20, 1.00]),
    (45, [5.40, 5.45,  8.30, 1.00]), (46, [5.45, 4.66,  8.90, 1.00]),
    (47, [4.35, 2.52, 10.25, 0.15]), (48, [4.05, 1.91, 13.00, 1.40]),
    (49, [3.90, 1.60, 15.75, 1.90]), (50, [4.15, 1.90, 16.30, 2.10]),
    (51, [4.40, 2.00, 16.95, 2.30]), (55, [1.95, 0.17, 69.23, 0.00]),
    (56, [2.32, 0.53, 38.10, 0.40]), (57, [3.17, 1.64, 22.55, 0.70]),
    (58, [3.18, 1.69, 21.62, 0.70]), (59, [3.19, 1.73, 20.79, 0.70]),
    (60, [3.19, 1.73, 20.58, 0.70]), (61, [3.19, 1.77, 20.25, 0.70]),
    (62, [3.20, 1.77, 20.01, 0.70]), (63, [3.20, 1.77, 19.97, 0.70]),
    (64, [3.20, 1.77, 19.90, 0.70]), (65, [3.21, 1.82, 19.32, 0.70]),
    (66, [3.21, 1.82, 19.00, 0.70]), (67, [3.22, 1.82, 18.76, 0.70]),
    (68, [3.22, 1.86, 18.45, 0.70]), (69, [3.22, 1.86, 18.12, 0.70]),
    (70, [3.22, 1.86, 17.97, 0.70]), (71, [3.22, 1.91, 17.77, 0.70]),
    (72, [3.60, 3.05, 13.45, 1.00]), (73, [4.05, 4.33, 10.81, 1.00]),
    (74, [4.80, 5.93,  9.55, 1.00]), (75, [5.20, 6.33,  8.85, 1.00]),
    (76, [5.40, 6.33,  8.45, 1.00]), (77, [5.55, 6.13,  8.52, 1.00]),
    (78, [5.65, 5.64,  9.10, 1.00]), (79, [5.15, 3.87, 10.20, 0.30]),
    (80, [4.20, 1.91, 14.08, 1.40]), (81, [3.90, 1.40, 17.23, 1.90]),
    (82, [4.10, 1.52, 18.28, 2.10]), (83, [4.15, 1.56, 19.32, 2.30]),
    (90, [3.30, 2.10, 19.80, 0.70]), (92, [3.90, 3.44, 13.15, 1.00]),
    (94, [3.80, 2.99, 12.06, 1.00]),
];

/// How two elements would get on if they shared a site.
#[derive(Clone, Copy)]
pub struct Mismatch {
    /// The difference of their atoms' radii, as a share of the mean.
    pub radii: f32,
    /// The difference in length of the bonds that they form as atoms, as cations and as anions.
    pub bonds: [f32; 3],
    /// The heat of mixing of their equal alloy, in kJ/mol; 0 where Miedema's model has none.
    pub heat: f32,
}

impl Mismatch {
    #[inline]
    pub fn of(a: Element, b: Element) -> &'static Self {
        static TABLE: LazyLock<Vec<Mismatch>> = LazyLock::new(|| {
            let mut metals = [None; Element::COUNT];
            for (number, parameters) in MIEDEMA {
                metals[usize::from(number) - 1] = Some(Metal::new(number, parameters));
            }
            let row = |a| (0..Element::COUNT).map(move |b| Mismatch::new(a, b, &metals));
            (0..Element::COUNT).flat_map(row).collect()
        });
        &TABLE[a.index() * Element::COUNT + b.index()]
    }

    fn new(a: usize, b: usize, metals: &[Option<Metal>]) -> Self {
        let gap = |[a, b]: [u16; 2], partner: f32| {
            f32::from(a.abs_diff(b)) / (f32::from(a + b) / 2.0 + partner)
        };
        let [atoms, _, anions] =
            std::array::from_fn::<_, 3, _>(|kind| [RADII[a][kind], RADII[b][kind]]);
        let cations = |index: usize| {
            let other = OTHER_CATIONS.iter().find(|other| other.0 == index + 1);
            [RADII[index][1], other.map_or(RADII[index][1], |other| other.1)]
        };
        // A typical radius stands for the atom at a bond's other end.
        let pairs = cations(a).into_iter().flat_map(|a| cations(b).map(|b| gap([a, b], 160.0)));
        Self {
            radii: gap(atoms, 0.0),
            bonds: [gap(atoms, 130.0), pairs.fold(1.0, f32::min), gap(anions, 100.0)],
            heat: metals[a].zip(metals[b]).map_or(0.0, |(a, b)| a.heat(b)),
        }
    }

    /// Whether two metals are near enough in size, and neither repel nor much attract each other.
    pub fn suits_an_alloy(&self) -> bool {
        self.radii < 0.125 && self.solid_heat() < 5.0 && self.heat > -15.0
    }

    /// The heat of mixing with the strain of a solid added. Above about 5 kJ/mol, metals unmix.
    pub fn solid_heat(&self) -> f32 {
        self.heat + 380.0 * self.radii * self.radii
    }
}

/// The radius of an atom, in Å.
pub fn atomic_radius(element: Element) -> f32 {
    f32::from(RADII[element.index()][0]) / 100.0
}

#[derive(Clone, Copy)]
struct Metal {
    work: f32,
    density_root: f32,
    surface: f32,
    hybridisation: f32,
    transition: bool,
}

impl Metal {
    fn new(number: u8, [work, density, volume, hybridisation]: [f32; 4]) -> Self {
        let transition = matches!(number, 20..=29 | 38..=47 | 56..=79 | 90..);
        let (density_root, surface) = (density.cbrt(), volume.cbrt().powi(2));
        Self { work, density_root, surface, hybridisation, transition }
    }

    fn heat(self, other: Self) -> f32 {
        let (scale, bonding) = match (self.transition, other.transition) {
            (true, true) => (14.1, 0.0),
            (false, false) => (10.6, 0.0),
            _ => (12.3, 0.73 * self.hybridisation * other.hybridisation),
        };
        let repulsion = 9.4 * (self.density_root - other.density_root).powi(2);
        let contact = self.surface * other.surface / (self.surface + other.surface);
        scale * contact * (repulsion - (self.work - other.work).powi(2) - bonding)
            / (self.density_root.recip() + other.density_root.recip())
    }
}

#[test]
fn heats_of_mixing_match_the_published_ones() {
    // Takeuchi and Inoue, Materials Transactions, 2005.
    for (a, b, published) in
        [("Cu", "Fe", 13.0), ("Cu", "Ni", 4.0), ("Ag", "Fe", 28.0), ("Ni", "Al", -22.0)]
    {
        let [a, b] = [a, b].map(|symbol| Element::from_symbol(symbol).unwrap());
        let heat = Mismatch::of(a, b).heat;
        assert!((heat - published).abs() < 2.0, "{a}{b}: {heat}");
    }
}
