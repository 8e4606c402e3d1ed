//! Reads circuits from `variants.json`, `formats.json` and `synthesis.json`, or from a user's folder.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::circuit::{Circuit, Format, Parameters, Placement, Projection, UserFiles};

/// The file that describes the RTL in a user's folder.
pub const DESCRIPTION_FILE: &str = "circuit.json";
const MAX_SLOTS: u64 = 1024;

/// Our circuits, in a folder that is laid out like `backends`.
pub struct Catalog {
    /// That folder.
    pub root: PathBuf,
    lists: Vec<PathBuf>,
    formats: BTreeMap<String, Format>,
}

#[derive(Deserialize)]
struct CatalogVariant {
    title: String,
    top: String,
    algorithm: Option<String>,
    #[serde(default)]
    parameters: Parameters,
    slots: Option<u64>,
    #[serde(default)]
    widths: Vec<i64>,
    #[serde(default)]
    spaced: Vec<String>,
    first_seed: Option<u32>,
}

#[derive(Deserialize)]
struct Measurement {
    sources: Vec<String>,
    checksum: String,
    parameters: Parameters,
    // A circuit that could not be routed has only its area.
    #[serde(default)]
    mhz: f64,
    #[serde(default)]
    mbit_per_second: f64,
    lut4: u64,
    flip_flops: u64,
}

/// docs/own-backend.md says what each field means.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UserDescription {
    name: String,
    top: String,
    format: String,
    title: Option<String>,
    #[serde(default)]
    files: Vec<PathBuf>,
    #[serde(default)]
    parameters: Parameters,
    slots: Option<u64>,
    whole_messages: Option<Vec<String>>,
    #[serde(default)]
    mhz: f64,
    #[serde(default)]
    lut4: u64,
}

impl Catalog {
    /// `root` has the folders `fpga`, `hls` and `plugin`. `lists` are those with the three files.
    pub fn open(root: &Path, lists: &[&str]) -> Result<Self> {
        let lists: Vec<_> = lists.iter().map(|folder| root.join(folder)).collect();
        Ok(Self {
            root: root.into(),
            formats: read(&lists, "formats.json")?,
            lists,
        })
    }

    /// In the order of `variants.json`.
    pub fn variants(&self) -> Result<Vec<Circuit>> {
        let variants: Map<String, Value> = read(&self.lists, "variants.json")?;
        let measured: Value = read(&self.lists, "synthesis.json")?;
        let circuit = |(name, variant): (String, Value)| {
            let mut variant: CatalogVariant = serde_json::from_value(variant)
                .with_context(|| format!("cannot read {name} in variants.json"))?;
            let algorithm = variant.algorithm.unwrap_or_else(|| "sha512".into());
            let format = self.format(&algorithm)?;
            let bus = *variant.widths.first().unwrap_or(&(8 * format.word_bytes));
            variant.parameters.insert("Bus".into(), bus);
            let interface = format!("axis{bus}");
            let projected = self.projected(&measured[&name][&interface], &variant.parameters);
            Ok(Circuit {
                name,
                title: variant.title,
                algorithm,
                top: variant.top,
                whole_messages: None,
                projected: projected.unwrap_or_default(),
                placement: Placement {
                    is_spaced: variant.spaced.contains(&interface),
                    first_seed: variant.first_seed.unwrap_or(1),
                },
                format,
                parameters: variant.parameters,
                slots: variant.slots.unwrap_or(1),
                user_files: None,
            })
        };
        variants.into_iter().map(circuit).collect()
    }

    /// `description` is the text of the folder's [`DESCRIPTION_FILE`].
    pub fn user_circuit(&self, folder: &Path, description: &[u8]) -> Result<Circuit> {
        let given: UserDescription = serde_json::from_slice(description)?;
        let is_identifier = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        for name in given.parameters.keys().chain([&given.top]) {
            ensure!(is_identifier(name), "{name:?} is not a name in Verilog");
        }
        let slots = given.slots.unwrap_or(1);
        ensure!(
            (1..=MAX_SLOTS).contains(&slots),
            "slots must be 1 to {MAX_SLOTS}"
        );
        ensure!(given.mhz >= 0.0, "mhz must not be negative");
        let listed: Vec<_> = given.files.iter().map(|file| folder.join(file)).collect();
        for file in &listed {
            ensure!(file.is_file(), "there is no file {}", file.display());
        }
        Ok(Circuit {
            title: given.title.unwrap_or_else(|| given.top.clone()),
            name: given.name,
            format: self.format(&given.format)?,
            algorithm: given.format,
            top: given.top,
            whole_messages: given.whole_messages,
            projected: Projection::default(),
            placement: Placement {
                is_spaced: false,
                first_seed: 1,
            },
            parameters: given.parameters,
            slots,
            user_files: Some(UserFiles {
                folder: folder.into(),
                listed,
                typed: Projection {
                    clock_hz: given.mhz * 1e6,
                    area_luts: given.lut4,
                    ..Projection::default()
                },
            }),
        })
    }

    fn format(&self, name: &str) -> Result<Format> {
        self.formats.get(name).cloned().with_context(|| {
            let choices: Vec<_> = self.formats.keys().cloned().collect();
            format!(
                "there is no format {name:?}; choose from {}",
                choices.join(", ")
            )
        })
    }

    fn projected(&self, measured: &Value, parameters: &Parameters) -> Option<Projection> {
        let measured = Measurement::deserialize(measured).ok()?;
        let mut checksum = Sha256::new();
        for source in &measured.sources {
            checksum.update(fs::read(self.root.join(source)).ok()?);
        }
        let is_current = measured.checksum == hex::encode(checksum.finalize())
            && measured.parameters == *parameters;
        is_current.then_some(Projection {
            bytes_per_second: measured.mbit_per_second * 1e6 / 8.0,
            clock_hz: measured.mhz * 1e6,
            area_luts: measured.lut4,
            flip_flops: measured.flip_flops,
        })
    }
}

/// The entries of the files of this name, in order.
fn read<T: DeserializeOwned>(folders: &[PathBuf], name: &str) -> Result<T> {
    let mut entries = Map::new();
    for path in folders.iter().map(|folder| folder.join(name)) {
        let parse = || anyhow::Ok(serde_json::from_slice(&fs::read(&path)?)?);
        entries.append(&mut parse().with_context(|| format!("cannot read {}", path.display()))?);
    }
    serde_json::from_value(entries.into()).with_context(|| format!("cannot read {name}"))
}
