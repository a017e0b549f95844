//! Model files: magic, format version, SHA-256 of the body, then the body.
//!
//! The body is the card as JSON, so that cards can gain fields, and the weights in bincode.

use bincode::config::{Config, standard};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use super::card::Card;

const MAGIC: &[u8; 8] = b"SYNSCORE";
const VERSION: u32 = 1;
/// Without a limit, a damaged length makes bincode allocate until the process aborts.
const MAX_BYTES: usize = 1 << 30;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ArtifactError {
    #[error("it is not a synthscore model file")]
    NotAModel,
    #[error("its format version is {0}, and this release reads version {VERSION}")]
    Version(u32),
    #[error("its checksum does not match, so it is damaged or cut short")]
    Checksum,
    #[error("its contents are malformed: {0}")]
    Malformed(String),
}

fn malformed(cause: impl ToString) -> ArtifactError {
    ArtifactError::Malformed(cause.to_string())
}

fn layout() -> impl Config {
    standard().with_fixed_int_encoding().with_limit::<MAX_BYTES>()
}

/// A model file whose checksum holds. Its weights are decoded on request.
pub struct Artifact<'a> {
    pub card: Card,
    weights: &'a [u8],
}

impl<'a> Artifact<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self, ArtifactError> {
        let rest = file.strip_prefix(MAGIC).ok_or(ArtifactError::NotAModel)?;
        let (version, rest) = rest.split_first_chunk().ok_or(ArtifactError::Checksum)?;
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(ArtifactError::Version(version));
        }
        let (checksum, body) = rest.split_first_chunk::<32>().ok_or(ArtifactError::Checksum)?;
        if Sha256::digest(body)[..] != checksum[..] {
            return Err(ArtifactError::Checksum);
        }
        let (card, used): (&str, _) =
            bincode::borrow_decode_from_slice(body, layout()).map_err(malformed)?;
        Ok(Self { card: serde_json::from_str(card).map_err(malformed)?, weights: &body[used..] })
    }

    pub fn weights<T: DeserializeOwned>(&self) -> Result<T, ArtifactError> {
        decode(self.weights)
    }

    /// For a model that keeps them, to [`decode`] at its first use.
    pub fn encoded_weights(&self) -> &'a [u8] {
        self.weights
    }
}

pub fn decode<T: DeserializeOwned>(weights: &[u8]) -> Result<T, ArtifactError> {
    Ok(bincode::serde::decode_from_slice(weights, layout()).map_err(malformed)?.0)
}

/// The bytes of a model file.
pub fn encode(card: &Card, weights: &impl Serialize) -> Result<Vec<u8>, ArtifactError> {
    let card = serde_json::to_string(card).map_err(malformed)?;
    let body = bincode::serde::encode_to_vec((card, weights), layout()).map_err(malformed)?;
    Ok([MAGIC, &VERSION.to_le_bytes()[..], &Sha256::digest(&body), &body].concat())
}

/// The hash that names a model in answers and pins it in jobs; `sha256sum` gives the same.
pub fn sha256(file: &[u8]) -> String {
    hex::encode(Sha256::digest(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file() -> Vec<u8> {
        let card = Card {
            id: "tiny".into(),
            recipe: "mpscore".into(),
            description: String::new(),
            threshold: 0.5,
            training_data: String::new(),
            domain: String::new(),
            credit: vec![],
            evaluation: String::new(),
            metrics: Default::default(),
            by_threshold: vec![],
        };
        encode(&card, &vec![1.5f32, -2.0]).unwrap()
    }

    #[test]
    fn a_model_file_reads_back() {
        let file = file();
        let artifact = Artifact::open(&file).unwrap();
        assert_eq!(artifact.card.id, "tiny");
        assert_eq!(artifact.weights::<Vec<f32>>().unwrap(), [1.5, -2.0]);
    }

    #[test]
    fn any_flipped_or_missing_byte_is_refused() {
        let file = file();
        for at in 0..file.len() {
            let mut damaged = file.clone();
            damaged[at] ^= 0x40;
            assert!(Artifact::open(&damaged).is_err(), "byte {at} flipped");
            assert!(Artifact::open(&file[..at]).is_err(), "cut at {at}");
        }
    }
}
