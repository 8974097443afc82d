//! What the build script must have in common with the program. It includes this file too.

pub const DEFAULT_TOOLSET: &str = "core";

/// Wasmtime loads only code that was compiled with the same ones.
pub fn code_settings() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true).wasm_backtrace_max_frames(None).generate_address_map(false);
    config
}
