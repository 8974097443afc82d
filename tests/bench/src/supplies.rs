//! The release binary, the corpora and the peers. Each is fetched once, on first need.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::bench::run;

#[derive(Clone)]
pub struct Supplies {
    pub binary: PathBuf,
    /// The embedded component, as the build left it.
    pub component: PathBuf,
    /// Django comes with nine copies of itself.
    pub is_tenfold: bool,
    /// The binary is that of an earlier release.
    pub is_earlier: bool,
    dir: PathBuf,
}

/// Each has its package renamed and a line added, so that no two source files are alike.
const NINE_MORE: &str = r##"cp -a ../django/django-5.2.7 . && for n in 1 2 3 4 5 6 7 8 9; do
    copy=django-5.2.7/copy$n && cp -a ../django/django-5.2.7 $copy && mv $copy/django $copy/django$n &&
    find $copy -name '*.py' -exec sed -i -E -e "s/\b(from|import) django\b/\1 django$n/" -e "\$a# $n" {} +
done"##;

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate lies in tests/bench")
}

impl Supplies {
    /// `SHADOWLENS` names a binary to measure in place of a fresh release build.
    pub fn prepare() -> Result<Self> {
        let checkout = checkout();
        let binary = match std::env::var_os("SHADOWLENS") {
            Some(binary) => std::path::absolute(binary)?,
            None => {
                run(Command::new("cargo").args(["build", "--release", "--locked"]).current_dir(checkout))?;
                checkout.join("target/release/shadowlens")
            }
        };
        let component = checkout.join("target/component/wasm32-wasip2/guest/shadowlens_guest.wasm");
        Ok(Self { binary, component, is_tenfold: false, is_earlier: false, dir: checkout.join(".bench") })
    }

    pub fn tenfold(&self) -> Self {
        Self { is_tenfold: true, ..self.clone() }
    }

    /// With the binary that `SHADOWLENS_EARLIER` names.
    pub fn earlier(&self) -> Option<Self> {
        Some(Self {
            binary: std::env::var_os("SHADOWLENS_EARLIER")?.into(),
            is_earlier: true,
            ..self.clone()
        })
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    pub fn django(&self) -> Result<PathBuf> {
        let script =
            "pip download -q --no-deps --no-binary django django==5.2.7 && tar --no-same-owner -xf *.tar.gz";
        let one = self.fetch("django", script)?;
        Ok(if self.is_tenfold { self.fetch("django-tenfold", NINE_MORE)? } else { one }.join("django-5.2.7"))
    }

    /// One of the real histories that go-git keeps as fixtures, which Debian has as Go source.
    pub fn git_pack(&self, hash: &str) -> Result<PathBuf> {
        let script = format!(
            "apt-get download -qq golang-github-go-git-go-git-fixtures-dev && dpkg-deb --fsys-tarfile *.deb \
             | tar -xO --wildcards '*/data.go' | sed -n '/name: .*pack-{hash}.pack/,/^`,/p' \
             | grep -E '^[A-Za-z0-9+/=]+$' | base64 -d | gunzip > pack && rm *.deb"
        );
        Ok(self.fetch(hash, &script)?.join("pack"))
    }

    pub fn jj(&self) -> Result<PathBuf> {
        Ok(self.conda("jj", "jujutsu")?.join("bin/jj"))
    }

    pub fn rxjs(&self) -> Result<PathBuf> {
        let script =
            "npm pack --silent rxjs@7.8.2 && tar --no-same-owner -xf *.tgz package/src package/package.json";
        Ok(self.fetch("rxjs", script)?.join("package"))
    }

    pub fn tokio(&self) -> Result<PathBuf> {
        let script = "cargo info -q tokio@1.47.1 && cp -r \"${CARGO_HOME:-$HOME/.cargo}\"/registry/src/*/tokio-1.47.1 tokio";
        Ok(self.fetch("tokio", script)?.join("tokio"))
    }

    pub fn depcruise(&self) -> Result<PathBuf> {
        Ok(self.npm("depcruise", "dependency-cruiser@17 typescript@5")?.join("node_modules/.bin/depcruise"))
    }

    /// The prefix under which these conda-forge packages are installed.
    pub fn conda(&self, name: &str, packages: &str) -> Result<PathBuf> {
        Ok(self
            .fetch(name, &format!("micromamba create -qy -p \"$PWD/env\" -c conda-forge {packages}"))?
            .join("env"))
    }

    /// The folder in which this Debian package is unpacked.
    pub fn debian(&self, package: &str) -> Result<PathBuf> {
        self.fetch(package, &format!("apt-get download -qq {package} && dpkg -x *.deb ."))
    }

    /// A folder for `PYTHONPATH`.
    pub fn pip(&self, name: &str, packages: &str) -> Result<PathBuf> {
        self.fetch(name, &format!("pip install -q --target . {packages}"))
    }

    /// A folder in which these npm packages can be imported.
    pub fn npm(&self, name: &str, packages: &str) -> Result<PathBuf> {
        self.fetch(
            name,
            &format!("echo {{}} > package.json && npm install --silent --ignore-scripts {packages}"),
        )
    }

    /// The folder in which this script has run.
    pub fn fetch(&self, name: &str, script: &str) -> Result<PathBuf> {
        let folder = self.folder(name);
        if !folder.join(".complete").exists() {
            eprintln!("Fetching {name}");
            let _ = fs::remove_dir_all(&folder);
            fs::create_dir_all(&folder)?;
            run(Command::new("sh").args(["-c", script]).current_dir(&folder))?;
            fs::write(folder.join(".complete"), "")?;
        }
        Ok(folder)
    }
}
