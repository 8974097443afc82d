//! A project's files, and searches in them.

use serde::{Deserialize, Serialize};

use crate::projects::SkippedFiles;
use crate::route::{Spec, routes};
use crate::{Listed, snake_types};

routes! {
    GetFiles(FilesQuery) -> FilesAnswer = Spec::post("/files").grant("app.files");
    Search(SearchQuery) -> Found = Spec::post("/search").grant("app.search");
}

/// Which files a request is about.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct At {
    /// Anything that names a snapshot. Without it, the files as they are.
    pub at: Option<String>,
    pub utc_offset: i32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    /// A file or folder.
    pub path: Option<String>,
    /// A glob.
    pub pattern: Option<String>,
    pub limit: usize,
    pub offset: usize,
    #[serde(flatten)]
    pub at: At,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FilesQuery {
    pub action: FilesAction,
    pub depth: Option<usize>,
    pub start_line: Option<u32>,
    pub end_line: Option<u32>,
    pub symbol: Option<String>,
    /// For `read`. Only a first line that is longer is cut within itself.
    pub max_chars: Option<usize>,
    #[serde(flatten)]
    pub scope: Scope,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SearchQuery {
    pub kind: SearchKind,
    pub query: Option<String>,
    #[serde(default)]
    pub ignore_case: bool,
    #[serde(flatten)]
    pub scope: Scope,
}

snake_types! {
    #[derive(Copy)]
    pub enum FilesAction { Tree, Find, Read, Metadata }

    #[derive(Copy)]
    pub enum SearchKind { Text, Regex, Definitions, References, Env, Config, Dependencies }

    /// Has the one part that the action gives.
    #[derive(Default)]
    pub struct FilesAnswer {
        pub snapshot: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub entries: Option<Listed<Entry>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub excerpt: Option<Excerpt>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub metadata: Option<Metadata>,
    }

    #[derive(Copy)]
    pub enum EntryKind { File, Folder, Link }

    pub struct Entry {
        pub path: String,
        pub kind: EntryKind,
        /// In a folder, at any depth.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub files: Option<u64>,
    }

    pub struct Excerpt {
        pub file: String,
        pub start_line: u32,
        pub end_line: u32,
        pub total_lines: u32,
        pub content: String,
        /// Whether less is given than was asked for.
        pub truncated: bool,
        /// How the content differs from the file's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub note: Option<String>,
    }

    pub struct Metadata {
        #[serde(flatten)]
        pub entry: Entry,
        pub size_bytes: u64,
        /// Of a file that can be read as text.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub lines: Option<u32>,
        /// Of a file on the map.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub symbols: Option<u64>,
    }

    /// Has the parts that the kind gives.
    #[derive(Default)]
    pub struct Found {
        pub snapshot: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub matches: Option<Listed<Hit>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub variables: Option<Listed<Named>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub configs: Option<Listed<Fact>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub dependencies: Option<Listed<Dependency>>,
        /// Inferred from dependencies and images.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub services: Option<Listed<Service>>,
        /// Files in which a match may hide.
        pub unread: SkippedFiles,
        /// Nothing had exactly that name, so these have names that contain it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub inexact: bool,
    }

    #[derive(Default)]
    pub struct Hit {
        pub file: String,
        pub line: u32,
        /// The line, or the part of it around the match.
        pub text: String,
        /// What is defined or used here.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub symbol: Option<String>,
        /// A definition's kind, or how a reference uses it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub role: Option<String>,
    }

    /// Something that a line of a file says.
    pub struct Fact {
        pub name: String,
        pub value: String,
        pub file: String,
        pub line: u32,
    }

    /// A name and the places that have it.
    pub struct Named {
        pub name: String,
        pub places: Listed<crate::map::Place>,
    }

    pub struct Dependency {
        pub name: String,
        /// `npm`, `python`, `cargo` or `go`.
        pub ecosystem: String,
        pub version: String,
        /// `runtime`, or the group that declares it.
        pub group: String,
        pub file: String,
        pub line: u32,
        /// The first import in each file.
        pub used_in: Listed<crate::map::Place>,
    }

    pub struct Service {
        pub name: String,
        /// Each is a dependency, an import or an image.
        pub evidence: Listed<Fact>,
    }
}
