//! Context packs. Under `/git` the project's own git is read too.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::inspect::{At, Dependency, Excerpt, Fact, Hit, Named, Service};
use crate::map::{Gaps, Place};
use crate::memory::Partner;
use crate::route::{Spec, routes};
use crate::{Listed, open_enums, snake_types};

routes! {
    ReadPack(Read) -> ReadAnswer = Spec::post("/pack/read").grant("app.pack.read");
    WritePack(Write) -> Stored = Spec::post("/pack/write").grant("app.pack.write").writes();
    ReadPackWithGit(Read) -> ReadAnswer = Spec::post("/git/pack/read").grant("app.git.pack.read");
    WritePackWithGit(Write) -> Stored = Spec::post("/git/pack/write").grant("app.git.pack.write").writes();
    ExportPack(Export) -> Stored = Spec::post("/admin/pack/export").writes();
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Read {
    Survey(At),
    Evidence(Objective),
    Validate,
    Freshness,
    List,
    Artifact { name: String, start_line: Option<u32>, max_chars: Option<usize> },
    Citations { text: String, at: At },
}

macro_rules! read_answers {
    ($($answer:ident),*) => {
        /// Which of these comes goes by the action.
        #[derive(Debug, Serialize)]
        #[serde(untagged)]
        pub enum ReadAnswer {
            $($answer(Box<$answer>)),*
        }

        $(impl From<$answer> for ReadAnswer {
            fn from(answer: $answer) -> Self {
                Self::$answer(Box::new(answer))
            }
        })*
    };
}
read_answers!(Survey, Evidence, Validation, Freshness, Stored, Excerpt, Citations);

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Write {
    /// The pages by file name. The engine adds the JSON artifacts and the manifest.
    Pack {
        basis: Basis,
        pages: BTreeMap<String, String>,
    },
    Bundle {
        name: String,
        text: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Export {
    pub folder: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Objective {
    pub objective: String,
    pub terms: Vec<String>,
    pub files: Vec<String>,
    pub at: At,
}

/// All that the pages say. Each list has the weightiest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Survey {
    pub basis: Basis,
    pub files: u64,
    pub folders: Listed<Counted>,
    /// Files by language, each with its longest file.
    pub languages: Vec<Counted>,
    /// Test files by folder.
    pub tests: Listed<Counted>,
    /// The README's first paragraph.
    pub introduction: Option<Fact>,
    /// Guides for people, each with its title.
    pub guides: Listed<Fact>,
    pub declared: Declared,
    pub services: Listed<Service>,
    pub variables: Listed<Named>,
    pub configs: Listed<Fact>,
    pub structure: Structure,
    /// Lines by file.
    pub longest: Vec<Counted>,
    /// Comments that mark open work.
    pub markers: Listed<Fact>,
    pub past: Past,
    pub generated: Listed<Generated>,
}

/// Files that one tool wrote, in one folder.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Generated {
    /// The folder, or the file if it is alone.
    pub path: String,
    pub files: u64,
    /// The line that says so. Its value is empty if only the file's name does.
    pub mark: Fact,
    /// The command or script whose name fits them best.
    pub command: Option<Fact>,
}

/// What manifests, build files and CI say.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Declared {
    /// Name and description.
    pub packages: Listed<Fact>,
    /// Package and version.
    pub versions: Listed<Fact>,
    /// Tool and version.
    pub toolchain: Listed<Fact>,
    pub entry_points: Listed<Fact>,
    /// For each file that has some: their kind, and the first few.
    pub routes: Listed<Routes>,
    /// How to run it, and what it runs.
    pub commands: Listed<Fact>,
    pub ci_commands: Listed<Fact>,
    pub rules: Listed<Fact>,
    pub dependencies: Listed<Dependency>,
    /// Runtime dependencies that nothing imports.
    pub unimported: Listed<Dependency>,
    pub unread: crate::projects::SkippedFiles,
}

/// What a framework calls in one file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Routes {
    /// Such as `route`, `page` or `command`.
    pub role: String,
    pub names: Listed<String>,
    /// Of the first.
    pub place: Place,
}

/// What the map says.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Structure {
    pub symbols: u64,
    pub areas: Listed<Area>,
    pub links: Listed<AreaLink>,
    /// Symbols by the number of other files that use them.
    pub most_used: Listed<Counted>,
    /// The same, for those that no test names.
    pub untested: Listed<Counted>,
    pub cycles: Listed<Cycle>,
    pub gaps: Option<Gaps>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Counted {
    pub name: String,
    pub count: u64,
    pub place: Place,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Area {
    pub name: String,
    pub files: u64,
    /// Counts of other areas.
    pub used_by: u64,
    pub uses: u64,
    pub is_generated: bool,
    /// Its most used symbols.
    pub symbols: Vec<Counted>,
    /// In its first file.
    pub place: Place,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AreaLink {
    pub from: String,
    pub to: String,
    /// Pairs of files, this way and the other.
    pub links: u64,
    pub back: u64,
    pub example: Place,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cycle {
    pub files: u64,
    /// The imports of one shortest loop.
    pub imports: Vec<Place>,
}

/// What a bundle is made from, the most relevant first.
#[derive(Debug, Serialize, Deserialize)]
pub struct Evidence {
    pub snapshot: String,
    /// With the number of files that have each.
    pub terms: Vec<(String, u64)>,
    /// If the objective renames or removes one symbol.
    pub edit_sites: Option<EditSites>,
    pub generated: Vec<Generated>,
    pub files: Listed<RankedFile>,
    pub symbols: Vec<RankedSymbol>,
    pub partners: Vec<Partner>,
    /// Those that touched the leading files.
    pub changes: Vec<Change>,
}

/// Where a name is spelt in a way that may mean the symbol.
#[derive(Debug, Serialize, Deserialize)]
pub struct EditSites {
    pub name: String,
    pub owner: Option<String>,
    pub files: Listed<EditSite>,
    /// How many more files have the word, with nothing that ties it to the symbol.
    pub others: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct EditSite {
    pub file: String,
    pub lines: Listed<u32>,
    /// The map binds one of them to the symbol.
    pub is_bound: bool,
    pub is_generated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RankedFile {
    pub file: String,
    pub is_seed: bool,
    pub is_test: bool,
    pub terms: Vec<String>,
    /// The lines with the most terms.
    pub lines: Vec<Hit>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RankedSymbol {
    pub name: String,
    pub source: Excerpt,
    pub dependents: Listed<Place>,
    pub tests: Listed<Place>,
}

open_enums! {
    pub enum Difference { Added, Changed, Removed }
}

snake_types! {
    /// What a pack was made from. The same basis gives the same bytes.
    pub struct Basis {
        pub snapshot: String,
        /// Of the project's own git.
        pub commit: Option<String>,
        pub branch: Option<String>,
        pub generator: String,
    }

    #[derive(Default)]
    pub struct Past {
        /// Newest first.
        pub commits: Vec<Change>,
        pub checkpoints: Vec<Change>,
        /// How the snapshot differs from the commit.
        pub uncommitted: Listed<ChangedFile>,
        /// Why the project's own git was not read.
        pub git_unread: Option<String>,
    }

    /// A commit or checkpoint.
    pub struct Change {
        pub hash: String,
        /// In UTC.
        pub date: String,
        pub title: String,
        pub files: Listed<String>,
    }

    pub struct ChangedFile {
        pub file: String,
        /// `added`, `changed` or `removed`.
        pub change: Difference,
    }

    pub struct Artifact {
        pub name: String,
        pub bytes: u64,
        pub sha256: String,
    }

    pub struct Manifest {
        #[serde(flatten)]
        pub basis: Basis,
        pub artifacts: Vec<Artifact>,
    }

    pub struct Stored {
        pub folder: String,
        /// None if there are only bundles.
        pub manifest: Option<Manifest>,
        pub bundles: Vec<Artifact>,
    }

    pub struct Validation {
        pub valid: bool,
        pub artifacts: u64,
        /// Each is `changed`, `removed` or `added`.
        pub faults: Vec<ChangedFile>,
    }

    pub struct Freshness {
        pub fresh: bool,
        pub made_from: Basis,
        pub now: Basis,
        pub changed_files: Listed<ChangedFile>,
    }

    pub struct Citations {
        pub checked: u64,
        pub invalid: Listed<BadCitation>,
    }

    pub struct BadCitation {
        pub citation: String,
        pub reason: String,
    }
}
