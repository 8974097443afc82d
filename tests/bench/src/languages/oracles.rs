//! The independent tools that judge links.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::bench::Bench;
use crate::supplies::Supplies;

/// It prints a line for each file: its path, then those of its links, with tabs between. A `?` before a path says
/// that the tool cannot judge that link.
#[derive(Clone, Copy)]
pub struct Oracle {
    pub name: &'static str,
    tools: fn(&Supplies) -> Result<PathBuf>,
    /// Runs in the project, with `TOOLS` and `ORACLES` naming those folders.
    script: &'static str,
}

impl Oracle {
    pub fn command(&self, bench: &Bench, project: &Path, flags: &str) -> Result<Command> {
        let mut command = bench.command("sh", project, &["-ec", &format!("{} {flags}", self.script)]);
        command.env("TOOLS", (self.tools)(&bench.supplies)?);
        command.env("ORACLES", Path::new(env!("CARGO_MANIFEST_DIR")).join("oracles"));
        Ok(command)
    }

    const fn python(name: &'static str, script: &'static str) -> Self {
        Self { name, tools: |_| Ok(PathBuf::new()), script }
    }
}

pub fn jvm(supplies: &Supplies) -> Result<PathBuf> {
    supplies.conda("jvm", "kotlin=2.0.20 openjdk=17")
}

pub fn interpreters(supplies: &Supplies) -> Result<PathBuf> {
    supplies.conda("interpreters", "php ruby=3.3")
}

pub const JAVAC: Oracle =
    Oracle { name: "javac", tools: jvm, script: r#""$TOOLS/bin/java" "$ORACLES/JavaLinks.java" -proc:none"# };

pub const KOTLINC: Oracle = Oracle {
    name: "kotlinc",
    tools: jvm,
    script: r#"compiler=$(find "$TOOLS" -name kotlin-compiler.jar)
        "$TOOLS/bin/java" -cp "$compiler" "$ORACLES/KotlinLinks.java" "${compiler%/*}/kotlin-stdlib.jar""#,
};

pub const ROSLYN: Oracle = Oracle {
    name: "Roslyn",
    tools: |supplies| supplies.conda("dotnet", "dotnet-sdk=10"),
    script: r#"export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
        dotnet=$TOOLS/lib/dotnet; roslyn=$(echo "$dotnet"/sdk/*/Roslyn/bincore); built=$(mktemp -dp "$HOME")
        cp "$roslyn/Microsoft.CodeAnalysis.dll" "$roslyn/Microsoft.CodeAnalysis.CSharp.dll" "$built"
        cp "$roslyn/csc.runtimeconfig.json" "$built/links.runtimeconfig.json"
        printf -- '-r:"%s"\n' "$built"/*.dll "$dotnet"/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll > "$built/list"
        "$dotnet/dotnet" "$roslyn/csc.dll" "-out:$built/links.dll" "@$built/list" "$ORACLES/CSharpLinks.cs" >&2
        "$dotnet/dotnet" "$built/links.dll""#,
};

pub const INCLUDES: Oracle = Oracle::python("gcc -M", r#"python3 "$ORACLES/includes.py""#);
pub const DEFINITIONS: Oracle = Oracle::python("nm, for definitions", r#"python3 "$ORACLES/definitions.py""#);
pub const SWIFT_TYPES: Oracle =
    Oracle::python("a search for type names", r#"python3 "$ORACLES/swift_types.py""#);

pub const PHP_PARSER: Oracle = Oracle {
    name: "PHP-Parser",
    tools: |supplies| {
        interpreters(supplies)?;
        supplies.debian("php-parser")
    },
    script: r#""$TOOLS/../interpreters/env/bin/php" -d display_errors=stderr \
        -d "include_path=$TOOLS/usr/share/php" "$ORACLES/links.php""#,
};

pub const RUBY: Oracle =
    Oracle { name: "Ruby", tools: interpreters, script: r#""$TOOLS/bin/ruby" -W0 "$ORACLES/links.rb""# };

pub const COMPONENTS: Oracle = Oracle {
    name: "its compiler and TypeScript's",
    tools: |supplies| supplies.npm("svelte-compiler", "svelte@5 @vue/compiler-sfc@3 typescript@5"),
    script: r#"NODE_PATH=$TOOLS/node_modules node "$ORACLES/components.cjs""#,
};
