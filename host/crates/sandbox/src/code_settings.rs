//! The settings that shape compiled code. The build script includes this file too, since Wasmtime
//! loads only code that was compiled with the same ones.

pub fn code_settings() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true).wasm_backtrace_max_frames(None).generate_address_map(false);
    config
}
