use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// An argument, variable or path: a JSON string, or its bytes if it is not UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum OsText {
    Text(String),
    Bytes(Vec<u8>),
}

impl<T: Into<OsString>> From<T> for OsText {
    fn from(text: T) -> OsText {
        text.into().into_string().map_or_else(|raw| OsText::Bytes(raw.into_encoded_bytes()), OsText::Text)
    }
}

impl std::ops::Deref for OsText {
    type Target = OsStr;

    fn deref(&self) -> &OsStr {
        match self {
            OsText::Text(text) => text.as_ref(),
            OsText::Bytes(bytes) => OsStr::from_bytes(bytes),
        }
    }
}

impl OsText {
    pub fn as_path(&self) -> &Path {
        Path::new(&**self)
    }
}
