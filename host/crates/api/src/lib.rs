//! The types of the HTTP API, shared by the engine that serves it and the guest that calls it.
//!
//! They cover ShadowGit's routes and the engine's own. A field that only the engine sends is
//! optional, so the same type reads the ShadowGit app's answer. Unknown fields are ignored.
//! There is no I/O here.

pub mod breaks;
pub mod browsing;
pub mod changed_files;
pub mod comments;
pub mod docs;
pub mod graph;
pub mod history;
pub mod inspect;
pub mod lens;
pub mod links;
pub mod map;
pub mod memory;
pub mod pack;
pub mod picks;
pub mod private;
pub mod projects;
pub mod ranges;
pub mod restore;
pub mod revert;
pub mod route;
pub mod rules;
pub mod sessions;
pub mod text;
pub mod timeline;
pub mod times;
pub mod turns;
pub mod words;

use serde::{Deserialize, Deserializer, Serialize};

/// Every route that the engine serves.
pub fn all_routes() -> impl Iterator<Item = &'static route::Spec> + Clone {
    const MODULES: &[&[route::Spec]] = &[
        projects::ROUTES,
        sessions::ROUTES,
        map::ROUTES,
        lens::ROUTES,
        breaks::ROUTES,
        picks::ROUTES,
        words::ROUTES,
        comments::ROUTES,
        browsing::ROUTES,
        docs::ROUTES,
        ranges::ROUTES,
        restore::ROUTES,
        private::ROUTES,
        revert::ROUTES,
        turns::ROUTES,
        history::ROUTES,
        timeline::ROUTES,
        rules::ROUTES,
        memory::ROUTES,
        inspect::ROUTES,
        pack::ROUTES,
    ];
    MODULES.iter().copied().flatten()
}

/// Declares types that go on unchanged into a tool's answer, and so have a schema.
macro_rules! answer_types {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}
pub(crate) use answer_types;

/// The same for the types that ShadowGit has no counterpart of, whose fields are in snake case.
macro_rules! snake_types {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case")]
        $item
    )*};
}
pub(crate) use snake_types;

/// Declares enums that are any text to a schema. A value that a later version or the ShadowGit app adds
/// passes through as it is.
macro_rules! open_enums {
    ($($(#[$doc:meta])* pub enum $name:ident { $($member:ident),* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        #[serde(from = "String", into = "String")]
        pub enum $name {
            $($member,)*
            Other(String),
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    Self::Other(text) => f.pad(text),
                    member => f.pad(&$crate::spelling(member).replace('_', "-")),
                }
            }
        }

        impl From<$name> for String {
            fn from(member: $name) -> Self {
                member.to_string()
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                [$(Self::$member),*].into_iter().find(|member| member.to_string() == text).unwrap_or(Self::Other(text))
            }
        }

        #[cfg(feature = "schemars")]
        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    )*};
}
pub(crate) use open_enums;

/// How a member of an enum is spelt in snake case.
pub fn spelling(member: &impl std::fmt::Debug) -> String {
    let mut spelt = String::new();
    for letter in format!("{member:?}").chars() {
        spelt.extend((letter.is_uppercase() && !spelt.is_empty()).then_some('_'));
        spelt.push(letter.to_ascii_lowercase());
    }
    spelt
}

/// Tells a field that is `null` from one that is absent. Goes with `#[serde(default)]`.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

/// Two answers' fields in one.
#[derive(Debug, Serialize)]
pub struct Both<A, B> {
    #[serde(flatten)]
    pub first: A,
    #[serde(flatten)]
    pub second: B,
}

/// The body of any answer but 200.
#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    pub error: String,
}

/// The `error` of a 404 for a route that the owner does not have.
pub const UNKNOWN_ROUTE: &str = "Not found";

/// The first `items` of `total`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Listed<T> {
    pub items: Vec<T>,
    pub total: u64,
}

impl<T> Listed<T> {
    /// Keeps the first `limit` of `all`.
    pub fn first(limit: usize, all: impl ExactSizeIterator<Item = T>) -> Self {
        let total = all.len() as u64;
        Self { items: all.take(limit).collect(), total }
    }
}

impl<T> Default for Listed<T> {
    fn default() -> Self {
        Self { items: Vec::new(), total: 0 }
    }
}
