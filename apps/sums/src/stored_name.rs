//! Stores a path whatever its bytes. In JSON it is text, or else `{"base64": ...}`.

use std::{
    ffi::OsString,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum InJson {
    Text(String),
    Bytes { base64: String },
}

pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    let bytes = path.as_os_str().as_bytes();
    if !serializer.is_human_readable() {
        return serializer.serialize_bytes(bytes);
    }
    match path.to_str() {
        Some(text) => serializer.serialize_str(text),
        None => InJson::Bytes {
            base64: BASE64_STANDARD.encode(bytes),
        }
        .serialize(serializer),
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
    let bytes = match deserializer.is_human_readable() {
        false => <&[u8]>::deserialize(deserializer)?.into(),
        true => match InJson::deserialize(deserializer)? {
            InJson::Text(text) => text.into(),
            InJson::Bytes { base64 } => BASE64_STANDARD.decode(base64).map_err(D::Error::custom)?,
        },
    };
    Ok(OsString::from_vec(bytes).into())
}
