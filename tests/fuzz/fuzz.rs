//! Coverage-guided fuzzing of all that reads users' input. `tests/fuzz/run` builds and starts it.
#![cfg_attr(fuzzing, no_main)]

mod seeds;
mod targets;

struct Target {
    name: &'static str,
    /// Panics at a fault. Says whether the input was accepted.
    check: fn(&[u8]) -> bool,
    seeds: fn() -> Vec<Vec<u8>>,
}

const TARGETS: [Target; 9] = [
    Target { name: "formula", check: targets::formula, seeds: seeds::formulas },
    Target { name: "smiles", check: targets::smiles, seeds: seeds::smiles },
    Target { name: "table", check: targets::table, seeds: seeds::tables },
    Target { name: "workbook", check: targets::workbook, seeds: seeds::workbooks },
    Target { name: "structure", check: targets::structure, seeds: seeds::structures },
    Target { name: "crystal", check: targets::crystal, seeds: seeds::crystals },
    Target { name: "model", check: targets::model, seeds: seeds::models },
    Target { name: "synthnn-weights", check: targets::matrices, seeds: seeds::matrices },
    Target { name: "scscore-weights", check: targets::pickle, seeds: seeds::pickles },
];

fn named(name: &str) -> &'static Target {
    let found = TARGETS.iter().find(|target| target.name == name);
    found.unwrap_or_else(|| panic!("the targets are {:?}", TARGETS.map(|target| target.name)))
}

/// The target that `FUZZ_TARGET` names, once its seeds are in the folder of that name.
static CHOSEN: std::sync::LazyLock<&Target> = std::sync::LazyLock::new(|| {
    let target = named(&std::env::var("FUZZ_TARGET").unwrap());
    std::fs::create_dir_all(target.name).unwrap();
    for (number, seed) in (target.seeds)().iter().enumerate() {
        std::fs::write(format!("{}/seed-{number}", target.name), seed).unwrap();
    }
    target
});

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(init: std::sync::LazyLock::force(&CHOSEN), |input: &[u8]| {
    (CHOSEN.check)(input);
});

/// Without the fuzzer, checks the files that are named, such as those that it saved.
#[cfg(not(fuzzing))]
fn main() {
    for path in std::env::args().skip(1) {
        println!("{path}: accepted {}", (CHOSEN.check)(&std::fs::read(&path).unwrap()));
    }
}

#[test]
fn the_seeds_are_sound_and_most_get_past_the_parser() {
    for Target { name, check, seeds } in TARGETS {
        let seeds = seeds();
        let accepted = seeds.iter().filter(|seed| check(seed)).count();
        assert!(2 * accepted > seeds.len(), "{name}: {accepted} of {}", seeds.len());
    }
}
