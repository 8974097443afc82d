//! The default component, as the build script left it.

use shadowlens_sandbox::{Binary, Packed};

include!(concat!(env!("OUT_DIR"), "/component.rs"));
static COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/component.wasm.zlib"));
static CODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/component.cwasm.zlib"));

pub fn component() -> Binary {
    Binary::embedded(Packed(COMPONENT, COMPONENT_SIZE), Packed(CODE, CODE_SIZE), DIGEST)
}
