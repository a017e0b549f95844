use indicatif::ProgressBar;

use super::*;
use crate::recipe::Atmosphere;

fn mined(target: &str, precursors: &str, paper: usize) -> Published {
    Published {
        target: target.into(),
        precursors: precursors.split(' ').map(String::from).collect(),
        celsius: Some(80.0),
        doi: Some(format!("10.1/{paper}")),
        ..Published::default()
    }
}

#[test]
fn mined_rows_are_mended_or_left_out() {
    let mut rows: Vec<_> = (0..5).map(|paper| mined("LiCoO2", "Li2CO3 Co(NO3)2", paper)).collect();
    for precursors in [
        "LiCO3 Co(NO3)3",
        "CLi2O3 Co(NO3)2·6H2O",
        "Li2CO3 Co(NO3)2 NH4Cl",
        // These three are left out.
        "Li2CO3",
        "Li2O3 Co(NO3)2",
        "Li2CO3 CoCl2",
    ] {
        rows.push(mined("LiCoO2", precursors, rows.len()));
    }
    let entries = clean::clean(&rows.iter().collect::<Vec<_>>(), &|_| true).entries;
    assert_eq!(entries.len(), 8);
    for mut entry in entries {
        entry.precursors.sort();
        assert_eq!((entry.precursors.join(" "), entry.celsius), ("Co(NO3)2 Li2CO3".into(), None));
    }
}

fn notebook(text: &str) -> anyhow::Result<Vec<Published>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    notebook::read(&TrainOptions {
        data: file.path().into(),
        id: "mine".into(),
        seed: 0,
        search: None,
        label_column: None,
        max_coefficient: None,
        progress: ProgressBar::hidden(),
    })
}

#[test]
fn a_notebook_is_read_however_its_lab_lays_it_out() {
    for text in [
        "target,precursors,temperature,hours,atmosphere\nBaTiO3,BaO2;TiO2,1150,12,Ar/H2\nXx,Cu,1,,\n",
        "Formula;Starting materials;T (°C);Time (h);Gas\nBaTiO3;BaO2 + TiO2 + C2H5OH;1150 °C;12 h;5% H₂\n",
        "Precursor 1,Precursor 2,Precursor 1 (g),Product,Temp (K),hours,Atmosphere\n\
         BaO2,TiO2,0.7,BaTiO3,1423.15,12,forming gas\nBaO2,,0.7,BaTiO3,1423,12,\n",
    ] {
        let [row] = &notebook(text).unwrap()[..] else { panic!("{text}") };
        assert_eq!((&*row.target, row.precursors.join(" ")), ("BaTiO3", "BaO2 TiO2".into()));
        assert_eq!((row.celsius.map(f64::round), row.hours), (Some(1150.0), Some(12.0)));
        assert_eq!(row.atmosphere, Some(Atmosphere::Reducing));
    }
    for (text, cause) in [
        ("formula,made\nBaTiO3,yes\n", "no column `precursors`"),
        ("target,precursors\nBaTiO3,BaCO3\n", "line 2: its precursors do not balance"),
    ] {
        assert!(notebook(text).unwrap_err().to_string().contains(cause), "{text}");
    }
}
