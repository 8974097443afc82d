//! The default component, as the build script left it.

use shadowlens_sandbox::Binary;

include!(concat!(env!("OUT_DIR"), "/component.rs"));
static PACKED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/component.zlib"));
static PRECOMPILED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/component.cwasm"));

pub fn component() -> Binary {
    Binary::embedded(PACKED, SIZE, PRECOMPILED, DIGEST)
}
