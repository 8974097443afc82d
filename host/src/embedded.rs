//! The default component, as the build script left it.

use shadowlens_sandbox::{Binary, Description, Packed};

include!(concat!(env!("OUT_DIR"), "/component.rs"));
static COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/component.wasm.zlib"));
static CODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/component.cwasm.zlib"));
const DESCRIPTION: Description = Description {
    tools: include_str!(concat!(env!("OUT_DIR"), "/component.tools")),
    instructions: include_str!(concat!(env!("OUT_DIR"), "/component.instructions")),
};

pub fn component() -> Binary {
    Binary::embedded(Packed(COMPONENT, COMPONENT_SIZE), Packed(CODE, CODE_SIZE), DESCRIPTION, DIGEST)
}
