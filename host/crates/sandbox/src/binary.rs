//! A component's bytes, and what can be read from them without running any.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;
use wasmtime::Engine;
use wasmtime::component::Component;
use wasmtime::component::types::ComponentItem;

use crate::LoadError;

const MAX_MIB: u64 = 64;

/// Bytes in zlib's format, with their plain size.
#[derive(Clone, Copy)]
pub struct Packed(pub &'static [u8], pub usize);

impl Packed {
    pub(crate) fn unpack(self) -> Vec<u8> {
        let mut plain = vec![0; self.1];
        let size = zlib_rs::decompress_slice(&mut plain, self.0, Default::default()).0.len();
        plain.truncate(size);
        plain
    }
}

/// What the embedded component said when it was built.
#[derive(Clone, Copy)]
pub struct Description {
    pub tools: &'static str,
    /// For the default toolset alone.
    pub instructions: &'static str,
}

#[derive(Clone)]
enum Source {
    Plain(Vec<u8>),
    Packed(Packed),
}

#[derive(Clone)]
pub struct Binary {
    source: Source,
    /// Its machine code, if it was compiled with this program.
    pub(crate) precompiled: Option<Packed>,
    pub(crate) description: Option<Description>,
    /// SHA-256, in hex.
    pub digest: String,
}

impl Binary {
    pub fn embedded(component: Packed, code: Packed, description: Description, digest: &str) -> Self {
        Self {
            source: Source::Packed(component),
            precompiled: (code.1 > 0).then_some(code),
            description: (!description.tools.is_empty()).then_some(description),
            digest: digest.to_owned(),
        }
    }

    pub(crate) fn size(&self) -> usize {
        match &self.source {
            Source::Plain(bytes) => bytes.len(),
            Source::Packed(packed) => packed.1,
        }
    }

    pub(crate) fn bytes(&self) -> Cow<'_, [u8]> {
        match &self.source {
            Source::Plain(bytes) => bytes.into(),
            Source::Packed(packed) => packed.unpack().into(),
        }
    }

    /// Its list of tools is kept once it has been compiled and found sound.
    pub fn is_compiled_in(&self, home: &shadowlens_home::Home) -> bool {
        self.precompiled.is_some() || home.file("compiled").join(format!("{}.tools", self.digest)).exists()
    }

    /// The file is read once, so what is pinned and checked is what runs.
    pub fn read(path: &Path) -> Result<Self, LoadError> {
        let mut bytes = Vec::new();
        let is_file = path.metadata().map_err(LoadError::Unreadable)?.is_file();
        let file = if is_file { File::open(path) } else { Err(io::Error::other("not a regular file")) };
        file.and_then(|file| file.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes))
            .map_err(LoadError::Unreadable)?;
        match bytes.as_slice() {
            _ if bytes.len() as u64 > MAX_MIB << 20 => Err(LoadError::TooLarge(MAX_MIB)),
            [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => Err(LoadError::CoreModule),
            [0, b'a', b's', b'm', ..] => Ok(Self {
                digest: shadowlens_home::sha256_hex(&bytes),
                source: Source::Plain(bytes),
                precompiled: None,
                description: None,
            }),
            _ => Err(LoadError::NotWasm),
        }
    }
}

/// An import or export.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Item {
    pub name: String,
    /// Those of an interface. For an import, the ones that the component links.
    pub functions: Vec<String>,
}

/// What the host puts behind an import.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Context,
    Git,
    App,
    Clocks,
    Randomness,
    /// It links, and reaches nothing.
    Inert,
    Refused,
}

impl Item {
    pub fn access(&self) -> Access {
        let (interface, version) = self.name.split_once('@').unwrap_or((&self.name, ""));
        let (is_ours, is_wasi) = (version.starts_with("1."), version.starts_with("0.2."));
        match interface.split_once('/').unwrap_or_default() {
            ("shadowlens:tools", "calls") if is_ours => Access::Context,
            ("shadowlens:tools", "git") if is_ours => Access::Git,
            ("shadowlens:tools", "app") if is_ours => Access::App,
            ("wasi:clocks", _) if is_wasi => Access::Clocks,
            ("wasi:random", _) if is_wasi => Access::Randomness,
            ("wasi:io" | "wasi:cli" | "wasi:filesystem" | "wasi:sockets", _) if is_wasi => Access::Inert,
            _ => Access::Refused,
        }
    }
}

pub(crate) fn imports(engine: &Engine, component: &Component) -> Vec<Item> {
    component
        .component_type()
        .imports(engine)
        .filter_map(|(name, import)| item(engine, name, &import.ty))
        .collect()
}

pub(crate) fn exports(engine: &Engine, component: &Component) -> Vec<Item> {
    component
        .component_type()
        .exports(engine)
        .filter_map(|(name, export)| item(engine, name, &export.ty))
        .collect()
}

/// `None` for a type, which does nothing.
fn item(engine: &Engine, name: &str, item: &ComponentItem) -> Option<Item> {
    let functions = match item {
        ComponentItem::Type(_) | ComponentItem::Resource(_) => return None,
        ComponentItem::ComponentInstance(interface) => {
            let functions =
                interface.exports(engine).filter(|(_, it)| matches!(it.ty, ComponentItem::ComponentFunc(_)));
            functions.map(|(name, _)| name.to_owned()).collect()
        }
        _ => Vec::new(),
    };
    Some(Item { name: name.escape_debug().to_string(), functions })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_embedded_component_unpacks_to_its_bytes() {
        let (plain, room) = (b"\0asm".repeat(100), vec![0; 400].leak());
        let (packed, _) = zlib_rs::compress_slice(room, &plain, Default::default());
        assert_eq!(Packed(packed, plain.len()).unpack(), plain);
    }
}
