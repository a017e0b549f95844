//! Files that get sent in place of a table. Each is refused by name.

use synthscore_chem::crystal::Format;
use synthscore_chem::diagnostic::InputError;

use super::invalid;

/// Where a binary format's signature stands, the signature, and the format's name.
const SIGNATURES: &[(usize, &[u8], &str)] = &[
    (0, b"%PDF", "a PDF"),
    (0, b"%!PS", "a PostScript file"),
    (0, b"{\\rtf", "an RTF document"),
    (0, b"\x89PNG", "a PNG image"),
    (0, b"\xff\xd8\xff", "a JPEG image"),
    (0, b"GIF87a", "a GIF image"),
    (0, b"GIF89a", "a GIF image"),
    (0, b"II*\0", "a TIFF image"),
    (0, b"MM\0*", "a TIFF image"),
    (8, b"WEBPVP8", "a WebP image"),
    (4, b"ftyphei", "a HEIC image"),
    (6, b"\0\0\0\0\x36\0\0\0", "a BMP image"),
    (4, b"1AY&SY", "a bzip2 archive"),
    (0, b"\xfd7zXZ", "an xz archive"),
    (0, b"\x28\xb5\x2f\xfd", "a zstd archive"),
    (0, b"7z\xbc\xaf", "a 7z archive"),
    (0, b"Rar!\x1a", "a RAR archive"),
    (257, b"ustar\0", "a tar archive"),
    (257, b"ustar  \0", "a tar archive"),
    (0, b"SQLite format 3", "an SQLite database"),
    (0, b"\x89HDF", "an HDF5 file"),
    (0, b"\x93NUMPY", "a NumPy array"),
    (0, b"\x80\x04\x95", "a Python pickle"),
    (0, b"\x80\x05\x95", "a Python pickle"),
    (0, b"ARROW1", "an Arrow or Feather file"),
    (0, b"Obj\x01", "an Avro file"),
    (0, b"VjCD0100", "a ChemDraw drawing"),
];

pub fn refusal(what: &str) -> InputError {
    invalid(format!("this is {what}, which is not read as a table: use CSV, xlsx or SDF"))
}

pub fn check_bytes(head: &[u8]) -> Result<(), InputError> {
    let is_signed = |&&(at, signature, _): &&(usize, &[u8], &str)| {
        head.get(at..).is_some_and(|rest| rest.starts_with(signature))
    };
    SIGNATURES.iter().find(is_signed).map_or(Ok(()), |(_, _, what)| Err(refusal(what)))
}

/// Takes the first lines of a text.
pub fn check_text(head: &str) -> Result<(), InputError> {
    let is_binary = |byte: &u8| matches!(byte, 0..=8 | 14..=25 | 28..=31);
    if head.bytes().filter(is_binary).count() > 1 + head.len() / 50 {
        let detail = "this is not text, or is UTF-16 with no byte-order mark: save it as UTF-8";
        return Err(invalid(detail));
    }
    if let Some(format) = Format::of(head) {
        let what = format.description();
        return Err(invalid(format!("this is {what}, which gives compositions and no molecules")));
    }
    let lines: Vec<_> = head.lines().map(str::trim).collect();
    text_format(&lines).map_or(Ok(()), |what| Err(refusal(what)))
}

fn text_format(lines: &[&str]) -> Option<&'static str> {
    let first =
        lines.iter().find(|line| !line.is_empty() && !line.starts_with('#'))?.to_lowercase();
    let starts = |starts: &[&str]| starts.iter().any(|start| first.starts_with(start));
    let any = |holds: &dyn Fn(&str) -> bool| lines.iter().any(|line| holds(line));
    let is_pdb_atom = |line: &str| {
        (line.starts_with("ATOM  ") || line.starts_with("HETATM"))
            && line.get(30..38).is_some_and(|x| x.trim().parse::<f64>().is_ok())
    };
    Some(match () {
        () if any(&is_pdb_atom) => "a PDB file",
        () if starts(&["$rxn", "$rdfile"]) => "an RXN or RDF file of reactions",
        () if starts(&["%chk", "%mem", "%nproc", "entering gaussian"]) => "a Gaussian file",
        () if starts(&["&control", "&system"]) => "a Quantum ESPRESSO file",
        () if starts(&["titl "]) && any(&|line| line.starts_with("CELL ")) => "a SHELX file",
        () if starts(&["\\documentclass", "\\begin{"]) => "a LaTeX document",
        () if starts(&["<!doctype html", "<html", "<table", "<head", "<meta", "<body", "<div"]) => {
            "an HTML page"
        }
        () if any(&|line| line.starts_with('<') && line.contains("<CDXML")) => "a ChemDraw drawing",
        () if starts(&["<?xml", "<!doctype", "<svg", "<cml", "<molecule"]) => "an XML document",
        () => return None,
    })
}
