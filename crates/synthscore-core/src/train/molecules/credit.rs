//! Who made the data and the methods, and on what terms.

pub const MPSCORE: &str = "MPScore: Bennett et al., J. Chem. Inf. Model. 2021 \
    (github.com/stevenkbennett/synthetic_accessibility_project, MIT)";
pub const LABELS: &str = "The labels are from that paper, and were given by three of its authors.";
pub const SASCORE: &str = "SAScore: Ertl and Schuffenhauer, J. Cheminform. 2009. Its fragment \
    table is from RDKit's Contrib (Novartis Institutes for BioMedical Research, BSD 3-Clause).";
pub const BR_SASCORE: &str = "The table of fragments in reactions and building blocks is from \
    BR-SAScore: Chen and Jung, J. Cheminform. 2024 (Yousung Jung's Group, MIT).";
pub const ROUTES: &str = "Route searches: RAscore, Thakkar et al. 2021. Test sets: SYBA, Voršilák \
    et al. 2020, and GASA, Yu et al. 2022. Through github.com/simmzx/SynFrag and \
    github.com/jcathalina/Rxitect (both MIT); ChEMBL is CC BY-SA 3.0.";
pub const COMMERCE: &str = "Substances: PubChem and the TSCA, EINECS and DSL inventories, through \
    the Python package chemicals 1.5.2 (MIT).";
