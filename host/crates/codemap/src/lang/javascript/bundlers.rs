//! What the config of a bundler or framework says, as far as that can be told without running it.

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, Expression as Js};
use oxc_ast_visit::{Visit, walk};
use rustc_hash::FxHashMap;

use super::{key_name, repair, source_type};
use crate::tree::{file_name, join, parent};

const TOOLS: [&str; 16] = [
    "vite", "vitest", "webpack", "rspack", "rsbuild", "rollup", "svelte", "nuxt", "astro", "vue", "craco",
    "next", "babel", "jest", "quasar", "electron",
];
const ENDINGS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "cts"];
/// Parsers recurse, and a resolver is made on any thread.
const MAX_BRACKETS: usize = 400;
const MAX_BYTES: usize = 64 << 10;

pub fn is_config(path: &str) -> bool {
    let name = file_name(path);
    let (tool, ending) = (name.split('.').next().unwrap_or(name), name.rsplit('.').next().unwrap_or(name));
    let is_named_so = name.contains(".config.") || (tool == "webpack" && name.matches('.').count() > 1);
    name == ".babelrc" || (is_named_so && TOOLS.contains(&tool) && ENDINGS.contains(&ending))
}

pub struct Alias {
    /// It stands for this name, and unless it is exact for all below it. An empty one is for every name.
    name: String,
    is_exact: bool,
    /// From the project's root.
    path: String,
}

impl Alias {
    pub fn new(name: &str, path: String) -> Self {
        let plain = name.trim_start_matches('^').replace("\\\\", "\\").replace('\\', "");
        let start = ["/(.*)$", "/(.*)", "/(.+)$", "/(.+)", "(.*)$", "/*", "/"]
            .iter()
            .find_map(|end| plain.strip_suffix(end));
        let path = ["/$1", "$1", "/\\1", "/*"]
            .iter()
            .find_map(|end| path.strip_suffix(end))
            .unwrap_or(&path)
            .to_owned();
        match start {
            None if plain.len() > 1 && plain.ends_with('$') => {
                Self { name: plain[..plain.len() - 1].to_owned(), is_exact: true, path }
            }
            _ => Self { name: start.unwrap_or(&plain).to_owned(), is_exact: false, path },
        }
    }

    pub fn apply(&self, specifier: &str) -> Option<String> {
        let rest = specifier.strip_prefix(&self.name)?;
        let fits = rest.is_empty() || (!self.is_exact && (rest.starts_with('/') || self.name.is_empty()));
        fits.then(|| join(&self.path, rest))
    }
}

#[derive(Default)]
pub struct Config {
    /// In the order to try them.
    pub aliases: Vec<Alias>,
    /// Each plain value, by the keys that lead to it, as in `imports.dirs`.
    pub settings: Vec<(String, String)>,
}

impl Config {
    /// `root` is the folder that the tool runs in.
    pub fn read(path: &str, text: &str, root: &str) -> Self {
        let mut depth = 0usize;
        let is_too_deep = text.bytes().any(|byte| {
            depth = (depth + usize::from(b"([{".contains(&byte)))
                .saturating_sub(usize::from(b")]}".contains(&byte)));
            depth > MAX_BRACKETS
        });
        if is_too_deep || text.len() > MAX_BYTES {
            return Self::default();
        }
        let text = if path.ends_with(".babelrc") { format!("({text}\n)") } else { text.to_owned() };
        let (keys, constants, tables, config) = Default::default();
        let (allocator, mut reader) =
            (Allocator::default(), Reader { path, root, keys, constants, tables, config });
        reader.visit_program(&repair::parse(&allocator, &text, source_type(path)).program);
        reader.config
    }

    pub fn values<'a>(&'a self, keys: &'a str) -> impl Iterator<Item = &'a str> {
        self.settings.iter().filter(move |(own, _)| own == keys).map(|(_, value)| value.as_str())
    }
}

struct Reader<'a> {
    path: &'a str,
    root: &'a str,
    keys: Vec<String>,
    constants: FxHashMap<String, String>,
    /// Constants that could be lists of aliases.
    tables: FxHashMap<String, Vec<(String, String)>>,
    config: Config,
}

/// Begins a computed path, which is from the project's root.
const ROOT: &str = "\0/";

impl Reader<'_> {
    fn text(&self, value: &Js<'_>) -> Option<String> {
        let own_folder = || format!("{ROOT}{}", parent(self.path));
        let joined = |start: String, arguments: &[ast::Argument<'_>]| {
            arguments.iter().try_fold(start, |path, part| {
                let part = self.text(part.as_expression()?)?;
                Some(if part.starts_with(ROOT) { part } else { format!("{path}/{part}") })
            })
        };
        match value.get_inner_expression() {
            Js::StringLiteral(text) => Some(text.value.to_string()),
            Js::RegExpLiteral(pattern) => Some(pattern.regex.pattern.text.to_string()),
            Js::Identifier(name) if name.name == "__dirname" => Some(own_folder()),
            Js::Identifier(name) => self.constants.get(&*name.name).cloned(),
            Js::TemplateLiteral(template) => {
                let mut values = template.expressions.iter();
                let parts = template.quasis.iter().map(|part| {
                    Some(
                        part.value.raw.to_string()
                            + &values.next().map_or(Some(String::new()), |value| self.text(value))?,
                    )
                });
                parts.collect()
            }
            Js::BinaryExpression(sum) => Some(self.text(&sum.left)? + &self.text(&sum.right)?),
            Js::StaticMemberExpression(member) => match &*member.property.name {
                "dirname" => Some(own_folder()),
                "url" | "filename" => Some(format!("{ROOT}{}", self.path)),
                "pathname" | "href" => self.text(&member.object),
                _ => None,
            },
            Js::NewExpression(url) => joined(own_folder(), url.arguments.get(..1)?),
            Js::CallExpression(call) => match call.callee_name()? {
                "dirname" => Some(joined(String::new(), &call.arguments)? + "/.."),
                // `resolve`, `fileURLToPath`, or the file's own helper around those.
                _ => joined(format!("{ROOT}{}", self.root), &call.arguments),
            },
            _ => None,
        }
        .filter(|text| text.len() < MAX_BYTES)
    }

    fn table(&self, value: &Js<'_>) -> Vec<(String, String)> {
        match value.get_inner_expression() {
            Js::Identifier(name) => self.tables.get(&*name.name).cloned().unwrap_or_default(),
            Js::ObjectExpression(object) => {
                let entries = object.properties.iter().flat_map(|property| match property {
                    ast::ObjectPropertyKind::SpreadProperty(spread) => self.table(&spread.argument),
                    ast::ObjectPropertyKind::ObjectProperty(entry) => {
                        Vec::from_iter(key_name(&entry.key).map(String::from).zip(self.text(&entry.value)))
                    }
                });
                entries.take(MAX_BRACKETS).collect()
            }
            Js::ArrayExpression(list) => {
                let entries = list.elements.iter().filter_map(|entry| {
                    let fields = self.table(entry.as_expression()?);
                    let field =
                        |names: [&str; 2]| fields.iter().find(|(name, _)| names.contains(&name.as_str()));
                    Some((field(["find", "name"])?.1.clone(), field(["replacement", "alias"])?.1.clone()))
                });
                entries.collect()
            }
            _ => Vec::new(),
        }
    }

    fn alias(&mut self, name: &str, path: &str) {
        let path = match path.strip_prefix(ROOT) {
            Some(from_root) => join("", from_root),
            None => join(self.root, path.trim_start_matches("<rootDir>")),
        };
        self.config.aliases.push(Alias::new(name, path));
    }

    fn aliases(&mut self, value: &Js<'_>) {
        self.table(value).iter().for_each(|(name, path)| self.alias(name, path));
    }
}

fn is_alias_key(name: &str) -> bool {
    matches!(name, "alias" | "resolveAlias" | "moduleNameMapper")
}

impl<'a> Visit<'a> for Reader<'_> {
    fn visit_variable_declarator(&mut self, variable: &ast::VariableDeclarator<'a>) {
        if let (Some(name), Some(value)) = (variable.id.get_identifier_name(), &variable.init) {
            let (text, table) = (self.text(value), self.table(value));
            self.constants.extend(text.map(|text| (name.to_string(), text)));
            self.tables.insert(name.to_string(), table);
        }
        walk::walk_variable_declarator(self, variable);
    }

    fn visit_object_property(&mut self, property: &ast::ObjectProperty<'a>) {
        let key = key_name(&property.key).unwrap_or_default().into_owned();
        let values = match &property.value {
            Js::ArrayExpression(list) => {
                list.elements.iter().filter_map(|element| element.as_expression()).collect()
            }
            only => vec![only],
        };
        if is_alias_key(&key) {
            self.aliases(&property.value);
        }
        self.keys.push(key);
        let keys = self.keys.join(".");
        for value in values {
            let text = if let Js::BooleanLiteral(flag) = value {
                Some(flag.value.to_string())
            } else {
                self.text(value)
            };
            // webpack, and Babel's module resolver, look for any name in these folders.
            let is_searched = keys.ends_with("resolve.modules") || keys == "plugins.root";
            text.iter().filter(|_| is_searched).for_each(|folder| self.alias("", folder));
            self.config.settings.extend(text.map(|text| (keys.clone(), text)));
        }
        self.visit_expression(&property.value);
        self.keys.pop();
    }

    fn visit_assignment_expression(&mut self, assignment: &ast::AssignmentExpression<'a>) {
        let name_of = |member: &ast::MemberExpression<'a>| member.static_property_name();
        if let Some(target) = assignment.left.as_member_expression()
            && let Some(name) = name_of(target)
        {
            if is_alias_key(name) {
                self.aliases(&assignment.right);
            } else if target.object().as_member_expression().and_then(name_of).is_some_and(is_alias_key) {
                self.text(&assignment.right).iter().for_each(|path| self.alias(name, path));
            }
        }
        walk::walk_assignment_expression(self, assignment);
    }

    /// `config.resolve.alias.set(name, path)`, which may be chained.
    fn visit_call_expression(&mut self, call: &ast::CallExpression<'a>) {
        let mut chain =
            std::iter::successors(call.callee.as_member_expression(), |member| match member.object() {
                Js::CallExpression(earlier) => earlier.callee.as_member_expression(),
                holder => holder.as_member_expression(),
            });
        if call.callee_name() == Some("set")
            && chain.any(|member| member.static_property_name() == Some("alias"))
        {
            let given = Vec::from_iter(
                call.arguments.iter().filter_map(|argument| self.text(argument.as_expression()?)),
            );
            if let [name, path] = &given[..] {
                self.alias(name, path);
            }
        }
        walk::walk_call_expression(self, call);
    }
}
