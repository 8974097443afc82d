//! Files that a bundler or runtime loads without an import: by a pattern, or as a worker.

use oxc_ast::ast::{self, Expression as Js};

use super::Reader;
use super::pages::ADDRESS;
use crate::facts::{EACH_FILE, Expr, How, ImportMode};

/// Before globs, one to a line. One may begin with `!` to leave files out, or with [`FILTER`].
pub const GLOB: &str = "?glob:";
/// Before a regular expression that each path from the first glob's folder must match.
pub const FILTER: char = '\0';
/// Before a path from the file's own folder.
pub const BESIDE: &str = "?beside:";

fn text<'e>(value: &'e Js<'_>) -> Option<&'e str> {
    match value {
        Js::StringLiteral(literal) => Some(&literal.value),
        Js::TemplateLiteral(literal) if literal.expressions.is_empty() => {
            Some(&literal.quasis.first()?.value.raw)
        }
        _ => None,
    }
}

fn is_import_meta(value: &Js<'_>) -> bool {
    matches!(value, Js::ImportMeta(_))
}

impl Reader<'_> {
    pub(super) fn note_loading(&mut self, callee: &Js<'_>, arguments: &[ast::Argument<'_>], at: u32) {
        let given = |position: usize| arguments.get(position).and_then(ast::Argument::as_expression);
        let (holder, name) = match callee {
            Js::Identifier(name) => (None, &*name.name),
            Js::StaticMemberExpression(member) => (Some(&member.object), &*member.property.name),
            _ => return,
        };
        let Some(first) = given(0) else { return };
        let is_held_by = |name| holder.is_some_and(|holder| holder.is_specific_id(name));
        match name {
            "glob" | "globEager" if holder.is_some_and(is_import_meta) || is_held_by("Astro") => {
                let globs = match first {
                    Js::ArrayExpression(all) => {
                        all.elements.iter().filter_map(|glob| text(glob.as_expression()?)).collect()
                    }
                    only => Vec::from_iter(text(only)),
                };
                self.each_file(&globs.join("\n"), at);
            }
            "context"
                if is_held_by("require")
                    && let Some(folder) = text(first) =>
            {
                let is_flat = matches!(given(1), Some(Js::BooleanLiteral(flag)) if !flag.value);
                let filter = if let Some(Js::RegExpLiteral(filter)) = given(2) {
                    &*filter.regex.pattern.text
                } else {
                    ""
                };
                self.each_file(
                    &format!(
                        "{}/{}\n{FILTER}{filter}",
                        folder.trim_end_matches('/'),
                        if is_flat { "*" } else { "**" }
                    ),
                    at,
                );
            }
            "URL"
                if let Some(Js::StaticMemberExpression(base)) = given(1)
                    && is_import_meta(&base.object) =>
            {
                self.load(BESIDE, text(first), at);
            }
            "resolve" if is_held_by("require") || holder.is_some_and(is_import_meta) => {
                self.load(BESIDE, text(first).filter(|path| path.starts_with('.')), at);
            }
            "Worker" | "SharedWorker" | "fork" | "addModule" | "register"
                if name != "register" || holder.is_some_and(is_service_worker) =>
            {
                match first {
                    Js::CallExpression(joined)
                        if let [folder, parts @ ..] = &joined.arguments[..]
                            && folder
                                .as_expression()
                                .is_some_and(|folder| folder.is_specific_id("__dirname")) =>
                    {
                        let parts: Option<Vec<_>> =
                            parts.iter().map(|part| text(part.as_expression()?)).collect();
                        self.load(BESIDE, parts.map(|parts| parts.join("/")).as_deref(), at);
                    }
                    _ => self.load(ADDRESS, text(first), at),
                }
            }
            "importScripts" => (0..arguments.len())
                .for_each(|position| self.load(ADDRESS, given(position).and_then(text), at)),
            _ => {}
        }
    }

    /// Bundlers take ``import(`./locales/${code}.js`)`` for each file that it could be.
    pub(super) fn note_computed_import(&mut self, source: &ast::TemplateLiteral<'_>) {
        let glob = Vec::from_iter(source.quasis.iter().map(|part| &*part.value.raw)).join("*");
        if glob.split('*').next().is_some_and(|start| start.contains('/')) && !glob.ends_with("./*") {
            self.each_file(&glob, source.span.start);
        }
    }

    fn each_file(&mut self, globs: &str, at: u32) {
        let import = self.out.import(&format!("{GLOB}{globs}"), Some(EACH_FILE), ImportMode::Lazy, at);
        let modules = self.out.expr(Expr::Import(import));
        self.out.use_member(modules, "default", How::GIVES, at);
    }

    fn load(&mut self, kind: &str, path: Option<&str>, at: u32) {
        if let Some(path) = path {
            self.out.import(&format!("{kind}{path}"), None, ImportMode::Lazy, at);
        }
    }
}

fn is_service_worker(holder: &Js<'_>) -> bool {
    holder.as_member_expression().and_then(ast::MemberExpression::static_property_name)
        == Some("serviceWorker")
}
