use std::fmt::Write;

use indicatif::ProgressBar;
use synthscore_chem::element::Element;

use super::*;
use crate::ml::artifact::Artifact;

#[test]
fn a_labs_energies_above_the_hull_give_a_regression() {
    let mut text = String::from("formula,e_above_hull\nKH,n/a\n");
    for metal in (19..=30).chain(37..=48).chain(55..=80).filter_map(Element::from_number) {
        for (anion, energy) in [("F2", 0.0), ("F3", 0.0), ("S", 0.5), ("Se", 0.5)] {
            writeln!(text, "{metal}{anion},{energy}").unwrap();
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let options = TrainOptions {
        data: file.path().into(),
        id: "mine".into(),
        seed: 1,
        search: None,
        label_column: None,
        max_coefficient: None,
        progress: ProgressBar::hidden(),
    };
    let data = Energies::read(&options).unwrap();
    assert_eq!((data.train.len(), data.test.len()), (180, 20));
    let small = Settings {
        networks: 1,
        member: [16, 16],
        head: [16, 16],
        rate: 0.02,
        ..Default::default()
    };
    let model = small.fit(&data.train, false, Run { effort: 0.3, ..Run::new(&options) });
    let card = Artifact::open(include_bytes!("../../../../../models/ehull.bin")).unwrap().card;
    let file = model.encode(&Card { recipe: REGRESSION.into(), ..card }).unwrap();
    let loaded = HullModel::load(&Artifact::open(&file).unwrap()).unwrap();
    assert!(mean_error(Tested::new(&loaded, &data).ehulls.into_iter()) < 0.03);
}
