//! The example and the test components, built once for all tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

/// The path of `example`, `misbehaving`, `strict_rules`, `other_judgement` or `first_version`.
pub fn guest(name: &str) -> String {
    static BUILT: Once = Once::new();
    let target_dir = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("component");
    BUILT.call_once(|| {
        let build = Command::new(env!("CARGO"))
            .args([
                "build",
                "--locked",
                "--profile",
                "guest",
                "--target",
                "wasm32-wasip2",
                "--package",
                "shadowlens-guest-*",
            ])
            .env("CARGO_TARGET_DIR", &target_dir)
            .env_remove("RUSTFLAGS")
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .output()
            .unwrap();
        assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
    });
    let file: PathBuf = target_dir.join(format!("wasm32-wasip2/guest/shadowlens_guest_{name}.wasm"));
    file.to_str().unwrap().to_owned()
}
