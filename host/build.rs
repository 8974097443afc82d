//! Builds, precompiles and describes the default component, which the binary embeds, and tells the contract tests whether they can run.

#[path = "crates/sandbox/src/build_settings.rs"]
mod build_settings;

use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

use sha2::{Digest, Sha256};
use wasmtime::component::{Component, Linker};
use wasmtime::{Engine, Store};

const TARGET: &str = "wasm32-wasip2";

fn main() {
    note_shadowgit_spec();
    for input in ["guest", "wit", "host/crates/api", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    // Not the outer build's folder, which is locked, yet shared by its debug, release and lint builds.
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let target_dir = out_dir.ancestors().nth(4).unwrap_or(&out_dir).join("component");

    pack_relocations(&out_dir);

    let mut cargo = Command::new(env::var_os("CARGO").expect("cargo sets CARGO"));
    cargo.args([
        "build",
        "--locked",
        "--package",
        "shadowlens-guest",
        "--profile",
        "guest",
        "--target",
        TARGET,
    ]);
    cargo.arg("--target-dir").arg(&target_dir);
    // Flags and wrappers meant for the host would break or needlessly rebuild the component.
    for name in ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_BUILD_RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER"] {
        cargo.env_remove(name);
    }
    if !cargo.status().is_ok_and(|status| status.success()) {
        eprintln!("The component did not build. If its target is missing, run `rustup target add {TARGET}`.");
        exit(1);
    }
    let component = target_dir.join(TARGET).join("guest/shadowlens_guest.wasm");
    let component = fs::read(component).expect("the component was just built");
    // With no code, as when building for another kind of processor, the first start compiles it.
    let code = precompile(&component).unwrap_or_else(|error| {
        println!("cargo::warning=The component was not precompiled: {error:#}");
        Vec::new()
    });
    // Nor can it then be asked here, and each start asks it.
    let [tools, instructions] = describe(&code).unwrap_or_else(|error| {
        println!("cargo::warning=The component was not asked for its tools: {error:#}");
        Default::default()
    });
    // So that a start need not read the component at all.
    let constants = format!(
        "const DIGEST: &str = \"{:x}\";\nconst COMPONENT_SIZE: usize = {};\nconst CODE_SIZE: usize = {};\n",
        Sha256::digest(&component),
        component.len(),
        code.len()
    );
    for (ending, content) in [
        ("rs", constants.into()),
        ("wasm.zlib", pack(&component)),
        ("cwasm.zlib", pack(&code)),
        ("tools", tools.into()),
        ("instructions", instructions.into()),
    ] {
        fs::write(out_dir.join(format!("component.{ending}")), content).expect("OUT_DIR can be written");
    }
}

/// That makes the program smaller and quicker to start. It needs a recent linker and C library, so it is tried first.
fn pack_relocations(out_dir: &Path) {
    const FLAG: &str = "-Wl,-z,pack-relative-relocs";
    let setting = |name| env::var(name).unwrap_or_default();
    if setting("PROFILE") != "release"
        || setting("CARGO_CFG_TARGET_OS") != "linux"
        || setting("TARGET") != setting("HOST")
    {
        return;
    }
    let (source, program) = (out_dir.join("trial.rs"), out_dir.join("trial"));
    fs::write(&source, "fn main() {}").expect("OUT_DIR can be written");
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.args(setting("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={FLAG}")).arg(&source).arg("-o").arg(&program);
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    if succeeds(&mut rustc) && succeeds(&mut Command::new(&program)) {
        println!("cargo::rustc-link-arg-bins={FLAG}");
    }
}

fn pack(plain: &[u8]) -> Vec<u8> {
    let mut room = vec![0; zlib_rs::compress_bound(plain.len())];
    zlib_rs::compress_slice(&mut room, plain, Default::default()).0.to_vec()
}

/// Naming the target leaves out this processor's own extensions, so the code runs wherever the program does.
fn precompile(component: &[u8]) -> wasmtime::Result<Vec<u8>> {
    let mut settings = build_settings::code_settings();
    settings.target(&env::var("TARGET")?)?;
    Engine::new(&settings)?.precompile_component(component)
}

/// Its list of tools, and its instructions for the default toolset.
#[expect(unsafe_code, reason = "compiling it again takes seconds")]
fn describe(code: &[u8]) -> wasmtime::Result<[String; 2]> {
    let engine = Engine::new(&build_settings::code_settings())?;
    // SAFETY: `precompile` has just made these bytes. Wasmtime refuses them if they are for another machine.
    let component = unsafe { Component::deserialize(&engine, code) }?;
    let mut linker = Linker::new(&engine);
    // Hash maps ask for a seed. Nothing else is used.
    for (name, _) in component.component_type().imports(&engine) {
        if name.starts_with("wasi:random/insecure-seed@") {
            linker.instance(name)?.func_wrap("insecure-seed", |_, ()| Ok(((0u64, 0u64),)))?;
        }
    }
    linker.define_unknown_imports_as_traps(&component)?;
    let mut store = Store::new(&engine, ());
    store.set_epoch_deadline(1);
    let guest = linker.instantiate(&mut store, &component)?;
    let (tools,) = guest.get_typed_func(&mut store, "list-tools")?.call(&mut store, ())?;
    let toolsets = (vec![build_settings::DEFAULT_TOOLSET],);
    let (instructions,) = guest.get_typed_func(&mut store, "instructions")?.call(&mut store, toolsets)?;
    Ok([tools, instructions])
}

/// Without ShadowGit's schemas, the tests that need them show as ignored.
fn note_shadowgit_spec() {
    const SPEC: &str = "../shared/spec/tool-schemas.json";
    println!("cargo::rustc-check-cfg=cfg(shadowgit_spec)");
    // Watching a file that is missing would run this script at every build.
    if Path::new(SPEC).exists() {
        println!("cargo::rerun-if-changed={SPEC}");
        println!("cargo::rustc-cfg=shadowgit_spec");
    }
}
