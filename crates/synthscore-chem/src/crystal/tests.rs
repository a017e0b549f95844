use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::contents::written;
use super::read_one;
use crate::composition::Composition;
use crate::element::Element;
use crate::formula;

const CUBIC: &str = "8.08 8.08 8.08 90 90 90";
const HEXAGONAL: &str = "4.76 4.76 12.99 90 90 120";

/// Each of `sites` is a label, three coordinates, and a value for each of `columns`.
fn cif(cell: &str, tags: &str, columns: &str, sites: &str) -> String {
    let names = "length_a length_b length_c angle_alpha angle_beta angle_gamma".split(' ');
    let cell: String =
        names.zip(cell.split(' ')).map(|(n, v)| format!("_cell_{n} {v}\n")).collect();
    let columns = "label fract_x fract_y fract_z".split(' ').chain(columns.split_whitespace());
    let columns: String = columns.map(|name| format!("_atom_site_{name}\n")).collect();
    format!("data_test\n{cell}{tags}\nloop_\n{columns}{}\n", sites.replace("; ", "\n"))
}

fn named(name: &str) -> String {
    format!("_symmetry_space_group_name_H-M '{name}'")
}

/// The formula, then the codes of any warnings; or the error.
fn read(text: &str) -> String {
    read_one(text).map_or_else(
        |error| error.detail,
        |found| found.warnings.iter().fold(found.formula, |all, one| all + " " + &one.code),
    )
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let error = read_one(text).expect_err(cause);
    assert!(error.detail.contains(cause), "{error}");
}

#[test]
fn a_space_group_is_known_by_each_of_its_spellings() {
    let general = |cell, tags: &str| read(&cif(cell, tags, "", "Fe 0.11 0.29 0.37"));
    let monoclinic = "5 6 7 90 100 90";
    for (cell, names, atoms) in [
        (CUBIC, "F m -3 m|Fm-3m|FM3M|F 4/m -3 2/m|Fm3\u{304}m|225", 192),
        (CUBIC, "F d -3 m :2|Fd-3m Z|F d -3 m S|F 41/d -3 2/m|Fd3m", 192),
        (CUBIC, "P n m a|Pbnm|P 21/n 21/m 21/a", 8),
        (CUBIC, "Cmce|C m c a|Bmeb|P 42/m 21/n 2/m|P4_2/mnm", 16),
        (monoclinic, "P 21/c|P2(1)/n|P 1 21/a 1|P2₁/c|P2_1/c", 4),
        ("5 6 7 90 90 100", "P 21/b|P 1 1 21/n|P21/a", 4),
        (HEXAGONAL, "R -3 c|R-3c:H|R -3 c H|R -3 2/c|H -3 c|167", 36),
        ("5.1 5.1 5.1 55.3 55.3 55.3", "R -3 c|R-3c:R|R -3 c R|167", 12),
        (HEXAGONAL, "P 63/m m c|P 63/m 2/m 2/c", 24),
    ] {
        for name in names.split('|') {
            assert_eq!(general(cell, &named(name)), format!("Fe{atoms}"), "{name}");
        }
    }
    assert_eq!(general(HEXAGONAL, "_space_group_name_Hall '-R 3;-2\"c'"), "Fe36");
    assert_eq!(general(monoclinic, "_space_group.IT_number 15"), "Fe8");
    assert_eq!(general(monoclinic, "_SYMMETRY_SPACE_GROUP_NAME_H-M C 2/c # no quotes"), "Fe8");
    assert_eq!(general(monoclinic, ""), "Fe assumed_symmetry");
    assert!(general(monoclinic, &named("Q 7")).contains("'Q 7' is not known"));
}

#[test]
fn the_origin_that_crowds_no_atoms_is_chosen() {
    for (cell, name, sites, formula) in [
        (CUBIC, "Fd-3m", "Mg .125 .125 .125; Al .5 .5 .5; O .263 .263 .263", "Mg8Al16O32"),
        (CUBIC, "Fd-3m", "Mg 0 0 0; Al .625 .625 .625; O .388 .388 .388", "Mg8Al16O32"),
        ("7.03 7.03 7.03 90 90 90", "Fd-3m", "Mg .375 .375 .375; Cu 0 0 0", "Mg8Cu16"),
        ("5.43 5.43 5.43 90 90 90", "227", "Si .125 .125 .125", "Si8"),
        ("3.78 3.78 9.51 90 90 90", "I41/amd", "Ti 0 .75 .125; O 0 .75 .333", "Ti4O8"),
        ("3.78 3.78 9.51 90 90 90", "I41/amd", "Ti 0 0 0; O 0 0 .208", "Ti4O8"),
        ("3.93 3.93 6.15 90 90 90", "P4/nmm", "Fe .75 .25 0; Se .25 .25 .27", "Fe2Se2"),
    ] {
        assert_eq!(read(&cif(cell, &named(name), "", sites)), formula, "{sites}");
    }
}

#[test]
fn a_rounded_special_position_counts_once_and_a_split_site_in_full() {
    let hexagonal = |sites: String| read(&cif(HEXAGONAL, &named("P63/mmc"), "occupancy", &sites));
    for thirds in ["0.333 0.667", "0.333 0.666", "0.33 0.67", "1/3 2/3", "0.3333(2) -0.3333"] {
        assert_eq!(hexagonal(format!("Mg {thirds} 0.25 1")), "Mg2", "{thirds}");
        assert_eq!(hexagonal(format!("Mg {thirds} 0.25 0.1")), "Mg0.2", "{thirds}");
    }
    assert_eq!(hexagonal("O 0.167 0.333 0.25 1".into()), "O6");
    assert_eq!(hexagonal("Pb 0.3333 0.6667 0.254 0.5".into()), "Pb2");
}

#[test]
fn shared_sites_add_up_and_repeated_ones_do_not() {
    let salt = |sites| read(&cif(CUBIC, &named("Fm-3m"), "occupancy", sites));
    assert_eq!(salt("Fe1 0 0 0 .5; Fe2 0 0 0 .5; O .5 .5 .5 ?"), "Fe4O4");
    assert_eq!(salt("Mg 0 0 0 .3333; Ni 0 0 0 .6667; O .5 .5 .5 ."), "Mg1.3332Ni2.6668O4");
    assert_eq!(salt("Na1 0 0 0 1; Na2 .5 .5 0 1; Na3 1 0 0 1; Cl .5 0 0 1; Cl .5 0 0 1"), "Na4Cl4");
    assert_eq!(salt("Na 0 0 0 1; K 0 0 0 1; Cl .5 0 0 1"), "K4Na4Cl4 overfilled_site");
    assert_eq!(salt("Na 0 0 0 1; K 0 0 0 0; Va .25 .25 .25 1; Cl .5 0 0 1"), "Na4Cl4");
}

#[test]
fn an_element_is_found_in_odd_symbols_and_labels() {
    let one = |formula: &str, columns, site: &str| {
        let (label, rest) = site.split_once(' ').unwrap_or((site, ""));
        let tags = format!("{} _chemical_formula_sum {formula}", named("P1"));
        read(&cif(CUBIC, &tags, columns, &format!("{label} 0 0 0 {rest}")))
    };
    for (symbol, element) in
        [("Fe3+", "Fe"), ("CA", "Ca"), ("O-2", "O"), ("Cval", "C"), ("D", "H isotope")]
    {
        assert_eq!(one("?", "type_symbol", &format!("M1 {symbol}")), element);
    }
    for (label, formula, element) in [
        ("CA1", "?", "Ca"),
        ("CA1", "C", "C"),
        ("HO1", "H", "H"),
        ("FeM2", "?", "Fe"),
        ("Oa", "?", "O"),
        ("Wat1", "?", "O missing_hydrogen"),
        ("Wat1", "'H2 O'", "H2O"),
        ("Dy1", "?", "Dy"),
        ("D1", "?", "H isotope"),
    ] {
        assert_eq!(one(formula, "", label), element, "{label}");
    }
    assert!(one("?", "", "M1").contains("'M1' is no element"));
    assert!(one("?", "", "Cm1").contains("past plutonium"));
}

#[test]
fn hydrogens_without_positions_count_and_a_wrong_formula_is_reported() {
    let brucite = |formula, sites| {
        let tags = format!("{}\n_chemical_formula_sum {formula}", named("P-3m1"));
        read(&cif(HEXAGONAL, &tags, "symmetry_multiplicity attached_hydrogens calc_flag", sites))
    };
    let bare = "Mg 0 0 0 1 0 d; O .3333 .6667 .22 2 0 d";
    let dummy = format!("{bare}; H -1 -1 -1 2 0 dum; Cg1 .1 .2 .3 12 0 dum");
    assert_eq!(brucite("?", "Mg 0 0 0 1 0 d; O .3333 .6667 .22 2 1 d"), "MgH2O2");
    assert_eq!(brucite("'H2 Mg O2'", &dummy), "MgH2O2");
    assert_eq!(brucite("'Mg O2'", &dummy), "MgO2");
    assert_eq!(brucite("'(Mg0.5) O'", bare), "MgO2");
    assert_eq!(brucite("'Mg0.5 H2 O'", "Mg 0 0 0 1 0 d; O .3333 .6667 .22 2 2 d"), "MgH4O2");
    assert_eq!(brucite("'H2 Mg O2'", bare), "MgO2 formula_mismatch");
}

#[test]
fn operations_are_read_however_they_are_written() {
    let general = |tags: &str| read(&cif(CUBIC, tags, "", "Fe 0.11 0.29 0.37; O 0 0 0"));
    for list in [
        "_symmetry_equiv_pos_as_xyz\nx,y,z\u{a0}-x,1/2+y,-z",
        "_space_group_symop.id _space_group_symop.operation_xyz\n1 X, Y, Z\n2 -X, Y+0.5, -Z",
        "_symmetry_equiv_pos_as_xyz\n'+x,+y,+z' \"-x, y-1/2, 1-z\" 'x+1,y,z'",
        "_symmetry_equiv_pos_as_xyz\n;\n-x,y+1/2,-z\n;",
        "_space_group_symop_magn_operation.xyz\nx,y,z,+1\n\
         loop_ _space_group_symop_magn_centering.xyz x,y,z,+1 x+1/2,y,z,-1",
    ] {
        assert_eq!(general(&format!("loop_\n{list}")), "Fe2O2", "{list}");
    }
    assert!(general("loop_ _symmetry_equiv_pos_as_xyz x,y,w").contains("no symmetry operation"));
}

#[test]
fn the_name_of_the_group_counts_if_only_it_gives_the_formula() {
    let tags = format!(
        "{} _chemical_formula_sum 'Ca F2'\n_symmetry_equiv_pos_as_xyz x,y,z",
        named("Fm-3m")
    );
    assert_eq!(read(&cif(CUBIC, &tags, "", "Ca 0 0 0; F .25 .25 .25")), "Ca4F8");
}

#[test]
fn a_broken_cif_is_refused_with_the_cause() {
    let whole = cif(CUBIC, &named("P1"), "", "Na 0 0 0; Cl .5 .5 .5");
    assert_refused(whole.trim_end().trim_end_matches(".5"), "cut off");
    assert_refused(&whole.replace("Cl .5", "Cl half"), "'half' where a number belongs");
    assert_refused(&whole.replace("loop_", ";\nloop_"), "never ends");
    assert_refused(whole.split("loop_").next().unwrap(), "no atom sites");
    assert_refused(&whole.repeat(2), "more than one");
}

#[test]
fn a_poscar_needs_its_element_names_and_all_its_positions() {
    let poscar =
        |rest: &str| format!("NaCl\n1.0\n4 0 0\n0 4 0\n0 0 4\n{}\n", rest.replace("; ", "\n"));
    for rest in [
        "Na_pv/0a1b Cl; 1 1; Direct; 0 0 0; .5 .5 .5; ; 0 0 0; 0 0 0",
        "Na; Cl; 1; 1 ! wrapped; selective; cart; 0 0 0 T T T; 2 2 2 F F F",
        "1 1; Direct; 0 0 0 Na; .5 .5 .5 Cl",
    ] {
        assert_eq!(read(&poscar(rest)), "NaCl", "{rest}");
    }
    assert_refused(&poscar("1 1; Direct; 0 0 0; .5 .5 .5"), "no element names");
    assert_refused(
        &poscar("1 1; Selective; Direct; 0 0 0 F F F; .5 .5 .5 F F F"),
        "no element names",
    );
    assert_refused(&poscar("Na Cl; 1 2; Direct; 0 0 0; .5 .5 .5"), "3 atoms, but 2 positions");
    assert_refused(&poscar("Na Cl; 2; Direct; 0 0 0; .5 .5 .5"), "2 element names and 1 counts");
}

#[test]
fn pymatgens_objects_are_read_as_json_and_as_python_prints_them() {
    let entry = r#"{"@module": "pymatgen.entries", "@class": "ComputedEntry", "energy": NaN,
        "composition": {"Fe2+": 1, "Fe3+": 2.0, "O2-": 4}}"#;
    assert_eq!(read(entry), "Fe3O4");
    let printed = "{'lattice': {'pbc': (True, True, True)}, 'sites': \
        [{'species': [{'element': 'Na', 'occu': 0.5}], 'label': None}]}";
    assert_eq!(read(printed), "Na0.5");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Config::default() })]

    #[test]
    fn a_written_formula_reads_back_the_same(
        atoms in prop::collection::vec(
            (prop_oneof![1..=94u8, 1..=9u8], prop_oneof![Just(100), Just(200), 1..2000]), 1..6),
    ) {
        let atom = |&(number, amount)| (Element::from_number(number).unwrap(), f64::from(amount) / 100.0);
        let atoms: Composition = atoms.iter().map(atom).collect();
        let read = formula::parse(&written(&atoms)).unwrap();
        prop_assert_eq!((read.composition.reduced(), read.warnings), (atoms.reduced(), vec![]));
    }
}

#[test]
fn a_formula_that_spells_a_short_name_is_written_otherwise() {
    let atoms: Composition =
        ["Y", "B", "C", "O"].map(|e| (Element::named(e), 1.0)).into_iter().collect();
    assert_eq!(formula::parse(&written(&atoms)).unwrap().composition, atoms);
}
