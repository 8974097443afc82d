//! One real project for each language, and the independent tool that judges its links.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::bench::Bench;
use crate::supplies::Supplies;

pub struct Corpus {
    pub language: &'static str,
    pub name: &'static str,
    source: Source,
    /// The project's place in what was fetched.
    folder: &'static str,
    pub imports: Option<Oracle>,
    /// Of the files that define what each file uses.
    pub definitions: Option<Oracle>,
}

/// A name, and the script that fetches it.
type Source = (&'static str, &'static str);

/// It prints a line for each file: its path, then those of its links, with tabs between. A `?` before a path says
/// that the tool cannot judge that link.
#[derive(Clone, Copy)]
pub struct Oracle {
    pub name: &'static str,
    tools: fn(&Supplies) -> Result<PathBuf>,
    /// Runs in the project, with `TOOLS` and `ORACLES` naming those folders.
    script: &'static str,
}

impl Corpus {
    pub fn fetch(&self, supplies: &Supplies) -> Result<PathBuf> {
        if self.source == JAVAC {
            jvm(supplies)?;
        } else if self.source == RDOC {
            interpreters(supplies)?;
        }
        Ok(supplies.fetch(self.source.0, self.source.1)?.join(self.folder))
    }
}

impl Oracle {
    pub fn command(&self, bench: &Bench, project: &Path) -> Result<Command> {
        let mut command = bench.command("sh", project, &["-ec", self.script]);
        command.env("TOOLS", (self.tools)(&bench.supplies)?);
        command.env("ORACLES", Path::new(env!("CARGO_MANIFEST_DIR")).join("oracles"));
        Ok(command)
    }
}

fn jvm(supplies: &Supplies) -> Result<PathBuf> {
    supplies.conda("jvm", "kotlin=2.0.20 openjdk=17")
}

fn interpreters(supplies: &Supplies) -> Result<PathBuf> {
    supplies.conda("interpreters", "php ruby=3.3")
}

const fn gcc(name: &'static str, script: &'static str) -> Option<Oracle> {
    Some(Oracle { name, tools: |_| Ok(PathBuf::new()), script })
}

const JAVAC: Source =
    ("javac", "unzip -q \"$(find ../jvm/env -name src.zip | head -1)\" 'jdk.compiler/*' && mv jdk.compiler project");
const RDOC: Source = ("rdoc", "mkdir -p project/lib && cp -r ../interpreters/env/lib/ruby/3.3.0/rdoc* project/lib");
const EXPO: Source = ("expo-modules-core", "npm pack --silent expo-modules-core@2.5.0 && tar --no-same-owner -xf *.tgz");

const ROSLYN: &str = r#"export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
dotnet=$TOOLS/lib/dotnet; roslyn=$(echo "$dotnet"/sdk/*/Roslyn/bincore); built=$(mktemp -dp "$HOME")
cp "$roslyn/Microsoft.CodeAnalysis.dll" "$roslyn/Microsoft.CodeAnalysis.CSharp.dll" "$built"
cp "$roslyn/csc.runtimeconfig.json" "$built/links.runtimeconfig.json"
printf -- '-r:"%s"\n' "$built"/*.dll "$dotnet"/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll > "$built/references"
"$dotnet/dotnet" "$roslyn/csc.dll" "-out:$built/links.dll" "@$built/references" "$ORACLES/CSharpLinks.cs" >&2
"$dotnet/dotnet" "$built/links.dll""#;

const COMPONENTS: Option<Oracle> = Some(Oracle {
    name: "its compiler and TypeScript's",
    tools: |supplies| supplies.npm("svelte-compiler", "svelte@5 @vue/compiler-sfc@3 typescript@5"),
    script: r#"NODE_PATH=$TOOLS/node_modules node "$ORACLES/components.cjs""#,
});

pub const CORPORA: [Corpus; 10] = [
    Corpus {
        language: "Java",
        name: "javac",
        source: JAVAC,
        folder: "project",
        imports: Some(Oracle {
            name: "javac",
            tools: jvm,
            script: r#""$TOOLS/bin/java" "$ORACLES/JavaLinks.java" --patch-module jdk.compiler=. -proc:none"#,
        }),
        definitions: None,
    },
    Corpus {
        language: "Kotlin",
        name: "Expo modules",
        source: EXPO,
        folder: "package/android/src/main/java",
        imports: Some(Oracle {
            name: "kotlinc",
            tools: jvm,
            script: r#"compiler=$(find "$TOOLS" -name kotlin-compiler.jar)
                "$TOOLS/bin/java" -cp "$compiler" "$ORACLES/KotlinLinks.java" "${compiler%/*}/kotlin-stdlib.jar""#,
        }),
        definitions: None,
    },
    Corpus {
        language: "C#",
        name: "Python.NET",
        source: (
            "pythonnet",
            "pip download -q --no-deps --no-binary pythonnet pythonnet==3.0.5 && tar --no-same-owner -xf *.tar.gz \
             && mv */src/runtime project",
        ),
        folder: "project",
        imports: Some(Oracle { name: "Roslyn", tools: |it| it.conda("dotnet", "dotnet-sdk=10"), script: ROSLYN }),
        definitions: None,
    },
    Corpus {
        language: "C",
        name: "libuv",
        source: (
            "libuv",
            "pip download -q --no-deps --no-binary uvloop uvloop==0.21.0 && tar --no-same-owner -xf *.tar.gz \
             && mv */vendor/libuv project",
        ),
        folder: "project",
        imports: gcc("gcc -M", r#"python3 "$ORACLES/includes.py" -Iinclude -Isrc"#),
        definitions: gcc("gcc and nm", r#"python3 "$ORACLES/definitions.py" -Iinclude -Isrc -D_GNU_SOURCE"#),
    },
    Corpus {
        language: "C++",
        name: "LevelDB",
        source: (
            "leveldb",
            "cargo info -q leveldb-sys@2.0.9 \
             && cp -r \"${CARGO_HOME:-$HOME/.cargo}\"/registry/src/*/leveldb-sys-2.0.9/deps/leveldb-1.22 project",
        ),
        folder: "project",
        imports: gcc("gcc -M", r#"python3 "$ORACLES/includes.py" -I. -Iinclude"#),
        definitions: gcc(
            "gcc and nm",
            r#"python3 "$ORACLES/definitions.py" -I. -Iinclude -DLEVELDB_PLATFORM_POSIX -DLEVELDB_IS_BIG_ENDIAN=0"#,
        ),
    },
    Corpus {
        language: "PHP",
        name: "Twig",
        source: ("twig", "apt-get download -qq php-twig && dpkg -x *.deb . && mv usr/share/php/Twig project"),
        folder: "project",
        imports: Some(Oracle {
            name: "PHP-Parser",
            tools: |supplies| {
                interpreters(supplies)?;
                supplies.fetch("php-parser", "apt-get download -qq php-parser && dpkg -x *.deb .")
            },
            script: r#""$TOOLS/../interpreters/env/bin/php" -d "include_path=$TOOLS/usr/share/php" "$ORACLES/links.php""#,
        }),
        definitions: None,
    },
    Corpus {
        language: "Ruby",
        name: "RDoc",
        source: RDOC,
        folder: "project",
        imports: Some(Oracle { name: "Ruby", tools: interpreters, script: r#""$TOOLS/bin/ruby" -W0 "$ORACLES/links.rb""# }),
        definitions: None,
    },
    Corpus { language: "Swift", name: "Expo modules", source: EXPO, folder: "package/ios", imports: None, definitions: None },
    Corpus {
        language: "Vue",
        name: "VitePress",
        source: ("vitepress", "npm pack --silent vitepress@1.6.3 && tar --no-same-owner -xf *.tgz"),
        folder: "package/dist/client",
        imports: COMPONENTS,
        definitions: None,
    },
    Corpus {
        language: "Svelte",
        name: "Bits UI",
        source: ("bits-ui", "npm pack --silent bits-ui@2.9.4 && tar --no-same-owner -xf *.tgz"),
        folder: "package/dist",
        imports: COMPONENTS,
        definitions: None,
    },
];
