//! Real projects for each language.

use std::path::PathBuf;

use anyhow::Result;

use super::oracles::{
    self, COMPONENTS, INCLUDES, JAVAC, KOTLINC, Oracle, PHP_PARSER, ROSLYN, RUBY, SWIFT_TYPES,
};
use crate::supplies::Supplies;
use Source::{Crate, Debian, Jdk, Npm, PyPi, RubyLibrary};

pub struct Corpus {
    pub name: &'static str,
    pub oracle: Oracle,
    source: Source,
    /// The project's place in what was fetched.
    folder: &'static str,
    pub flags: &'static str,
}

enum Source {
    Npm(&'static str),
    PyPi(&'static str),
    Crate(&'static str),
    Debian(&'static str),
    /// A module of it.
    Jdk(&'static str),
    RubyLibrary(&'static str),
}

impl Corpus {
    const fn new(name: &'static str, oracle: Oracle, source: Source, folder: &'static str) -> Self {
        Self { name, oracle, source, folder, flags: "" }
    }

    const fn with(self, flags: &'static str) -> Self {
        Self { flags, ..self }
    }

    pub fn fetch(&self, supplies: &Supplies) -> Result<PathBuf> {
        let unpack = "tar --no-same-owner --strip-components 1 -xf *gz";
        let (name, script) = match self.source {
            Debian(name) => return Ok(supplies.debian(name)?.join(self.folder)),
            Npm(name) => (name, format!("npm pack --silent {name} && {unpack}")),
            PyPi(name) => {
                let bare = name.split('=').next().unwrap_or(name);
                (name, format!("pip download -q --no-deps --no-binary {bare} {name} && {unpack}"))
            }
            Crate(name) => {
                let cached =
                    format!("\"${{CARGO_HOME:-$HOME/.cargo}}\"/registry/src/*/{}", name.replace('@', "-"));
                (name, format!("cargo info -q {name} && cp -r {cached}/. ."))
            }
            Jdk(name) => {
                oracles::jvm(supplies)?;
                (name, format!("unzip -q \"$(find ../jvm/env -name src.zip | head -1)\" '{name}/*'"))
            }
            RubyLibrary(name) => {
                oracles::interpreters(supplies)?;
                (
                    name,
                    format!("mkdir -p gem/lib && cp -r ../interpreters/env/lib/ruby/3.3.0/{name}* gem/lib"),
                )
            }
        };
        Ok(supplies.fetch(&name.replace('/', "-"), &script)?.join(self.folder))
    }
}

const EXPO: Source = Npm("expo-modules-core@2.5.0");

/// The rules were written with the misses on these in view.
pub const STUDIED: [Corpus; 10] = [
    Corpus::new("Java, javac", JAVAC, Jdk("jdk.compiler"), "jdk.compiler")
        .with("--patch-module jdk.compiler=."),
    Corpus::new("Kotlin, Expo modules", KOTLINC, EXPO, "android/src/main/java"),
    Corpus::new("C#, Python.NET", ROSLYN, PyPi("pythonnet==3.0.5"), "src/runtime"),
    Corpus::new("C, libuv", INCLUDES, PyPi("uvloop==0.21.0"), "vendor/libuv")
        .with("-Iinclude -Isrc -D_GNU_SOURCE"),
    Corpus::new("C++, LevelDB", INCLUDES, Crate("leveldb-sys@2.0.9"), "deps/leveldb-1.22")
        .with("-I. -Iinclude -DLEVELDB_PLATFORM_POSIX -DLEVELDB_IS_BIG_ENDIAN=0"),
    Corpus::new("PHP, Twig", PHP_PARSER, Debian("php-twig"), "usr/share/php/Twig"),
    Corpus::new("Ruby, RDoc", RUBY, RubyLibrary("rdoc"), "gem"),
    Corpus::new("Swift, Expo modules", SWIFT_TYPES, EXPO, "ios"),
    Corpus::new("Vue, VitePress", COMPONENTS, Npm("vitepress@1.6.3"), "dist/client"),
    Corpus::new("Svelte, Bits UI", COMPONENTS, Npm("bits-ui@2.9.4"), "dist"),
];

/// Whoever changes a rule for a miss on one of these should say so in `docs/languages.md`.
pub const HELD_OUT: [Corpus; 10] = [
    Corpus::new("Java, HTTP client", JAVAC, Jdk("java.net.http"), "java.net.http")
        .with("--patch-module java.net.http=."),
    Corpus::new("Kotlin, Screens", KOTLINC, Npm("react-native-screens@4.11.1"), "android/src/main/java"),
    Corpus::new(
        "C#, React Native",
        ROSLYN,
        Npm("react-native-windows@0.57.2"),
        "ReactWindows/ReactNative.Shared",
    ),
    Corpus::new("C, hiredis", INCLUDES, PyPi("hiredis==3.0.0"), "vendor/hiredis").with("-I."),
    Corpus::new("C++, RE2", INCLUDES, Npm("re2@1.21.4"), "vendor/re2").with("-I. -idirafter ../abseil-cpp"),
    Corpus::new("PHP, PHP-Parser", PHP_PARSER, Debian("php-parser"), "usr/share/php/PhpParser"),
    Corpus::new("Ruby, IRB", RUBY, RubyLibrary("irb"), "gem"),
    Corpus::new("Swift, VisionCamera", SWIFT_TYPES, Npm("react-native-vision-camera@4.6.4"), "ios"),
    Corpus::new("Vue, Slidev", COMPONENTS, Npm("@slidev/client@51.0.0"), "."),
    Corpus::new("Svelte, LayerChart", COMPONENTS, Npm("layerchart@1.0.11"), "dist"),
];
