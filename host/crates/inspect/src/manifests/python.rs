//! `pyproject.toml`, requirements files, `setup.cfg`, and what `setup.py` says in literals.

use std::collections::HashMap;

use ruff_python_ast::{Expr, Stmt};
use shadowlens_codemap::{Ecosystem, file_name, parent};

use super::document::Node;
use super::unread::Unread;
use super::{RUNTIME, Reading};
use crate::LineIndex;

/// The parser recurses, and no real `setup.py` comes near this.
const MAX_SETUP_BYTES: usize = 200_000;
const STACK_BYTES: usize = 1 << 30;

impl Reading<'_> {
    /// A requirement as PEP 508 writes it. An option or a bare address is passed over.
    fn require(&mut self, group: &str, line: &str, number: u32) {
        let line = line.replace('\t', " ");
        let line = line.split(" #").next().unwrap_or_default().trim();
        let line =
            line.split_once("#egg=").map_or(line, |(_, name)| name.split('&').next().unwrap_or_default());
        let (name, rest) = line.split_at(
            line.find(|it: char| !it.is_ascii_alphanumeric() && !"._-".contains(it)).unwrap_or(line.len()),
        );
        if name.starts_with(|it: char| it.is_ascii_alphanumeric()) && !rest.starts_with([':', '/', '+']) {
            self.declare(
                Ecosystem::Python,
                group,
                name,
                rest.split(" --").next().unwrap_or_default().trim_end_matches('\\').trim(),
                number,
            );
        }
    }
}

pub(super) fn read_requirements(file: &mut Reading<'_>) -> Result<(), Unread> {
    let group = if file.path == "requirements.txt" { RUNTIME } else { file_name(file.path) };
    file.lines().for_each(|(number, line)| file.require(group, line, number));
    let is_unread = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["-r" | "--requirement", other, ..] => {
            crate::configs::kind(&format!("{}/{other}", parent(file.path))).is_none()
        }
        ["-e", address, ..] | [address, ..] => {
            address.contains("://") && !address.starts_with(['-', '#']) && !address.contains(['@', '='])
        }
        [] => false,
    };
    file.lines()
        .find(|(_, line)| is_unread(line))
        .map_or(Ok(()), |(number, _)| Err(Unread::OtherFileOrAddress(number)))
}

pub(super) fn read_pyproject(file: &mut Reading<'_>) -> Result<(), Unread> {
    let top = Node::of_toml(file.text)?;
    let (project, poetry) = (top.at("project"), top.at("tool.poetry"));
    file.package(if project.string("name").is_some() { project } else { poetry });
    if let Some(it) = project.string("requires-python").or(poetry.string("dependencies.python")) {
        file.all.toolchain.push(file.fact("python", &it.text, it.line));
    }
    for it in [project, poetry].into_iter().flat_map(|owner| &owner.at("scripts").children) {
        file.all.entry_points.push(file.fact(&it.key, &it.text, it.line));
    }
    let groups = [project.at("optional-dependencies"), top.at("dependency-groups")]
        .into_iter()
        .flat_map(|it| &it.children);
    let lists = [
        (RUNTIME, project.at("dependencies")),
        ("build", top.at("build-system.requires")),
        ("dev", top.at("tool.uv.dev-dependencies")),
    ];
    for (group, list) in lists.into_iter().chain(groups.map(|it| (it.key.as_str(), it))) {
        list.children.iter().for_each(|it| file.require(group, &it.text, it.line));
    }
    let groups = poetry.at("group").children.iter().map(|it| (it.key.as_str(), it.at("dependencies")));
    for (group, table) in [(RUNTIME, poetry.at("dependencies")), ("dev", poetry.at("dev-dependencies"))]
        .into_iter()
        .chain(groups)
    {
        for it in table.children.iter().filter(|it| it.key != "python") {
            file.declare(
                Ecosystem::Python,
                group,
                &it.key,
                &it.string("version").unwrap_or(it).text,
                it.line,
            );
        }
    }
    let is_dynamic = project.at("dynamic").children.iter().any(|it| it.text.ends_with("dependencies"));
    if is_dynamic { Err(Unread::Dynamic) } else { Ok(()) }
}

/// The group of a list of requirements, by setuptools' name for it.
fn group_of(key: &str) -> Option<&'static str> {
    [("install_requires", RUNTIME), ("setup_requires", "build"), ("tests_require", "dev")]
        .iter()
        .find(|it| it.0 == key)
        .map(|it| it.1)
}

pub(super) fn read_setup_cfg(file: &mut Reading<'_>) -> Result<(), Unread> {
    let (mut section, mut key, mut outcome) = ("", "", Ok(()));
    for (number, line) in file.lines().filter(|(_, line)| !line.trim_start().starts_with(['#', ';'])) {
        let mut value = line.trim();
        if line.starts_with('[') {
            (section, key) = (value.trim_matches(['[', ']']), "");
            continue;
        } else if let Some((name, rest)) =
            line.split_once(['=', ':']).filter(|_| !line.starts_with(char::is_whitespace))
        {
            (key, value) = (name.trim(), rest.trim());
        }
        match (section, key, group_of(key)) {
            ("metadata", "name", _) if !value.is_empty() => {
                file.all.packages.push(file.fact(value, "", number))
            }
            ("options", "python_requires", _) if !value.is_empty() => {
                file.all.toolchain.push(file.fact("python", value, number))
            }
            ("options", _, Some(_)) | ("options.extras_require", ..) if value.starts_with("file:") => {
                outcome = Err(Unread::OtherFile(number));
            }
            ("options", _, Some(_)) | ("options.extras_require", ..) => {
                // On the key's own line a semicolon parts requirements, and below it begins a marker.
                let parts = if line.starts_with(char::is_whitespace) { 1 } else { usize::MAX };
                value
                    .splitn(parts, ';')
                    .for_each(|it| file.require(group_of(key).unwrap_or(key), it, number));
            }
            _ => {}
        }
    }
    outcome
}

pub(super) fn read_setup_py(file: &mut Reading<'_>) -> Result<(), Unread> {
    if file.text.len() > MAX_SETUP_BYTES {
        return Err(Unread::TooLong);
    }
    std::thread::scope(|scope| {
        let reader =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || read_setup_call(file));
        reader?.join().map_err(|_| Unread::ParserFailed)?
    })
}

/// With those in the bodies of functions and branches, in their order.
fn statements(body: &[Stmt]) -> Vec<&Stmt> {
    body.iter()
        .flat_map(|statement| match statement {
            Stmt::FunctionDef(it) => statements(&it.body),
            Stmt::With(it) => statements(&it.body),
            Stmt::Try(it) => statements(&it.body),
            Stmt::If(it) => [&it.body]
                .into_iter()
                .chain(it.elif_else_clauses.iter().map(|it| &it.body))
                .flat_map(|it| statements(it))
                .collect(),
            other => vec![other],
        })
        .collect()
}

fn read_setup_call(file: &mut Reading<'_>) -> Result<(), Unread> {
    let module = ruff_python_parser::parse_module(file.text)
        .map_err(|error| Unread::Malformed(error.error.to_string()))?;
    let mut extended = Vec::new();
    let (mut values, index, mut computed) = (HashMap::new(), LineIndex::of(file.text), Vec::new());
    for statement in statements(module.suite()) {
        let owner = statement
            .as_expr_stmt()
            .and_then(|it| Some(&it.value.as_call_expr()?.func.as_attribute_expr()?.value));
        let changed = statement.as_aug_assign_stmt().map(|it| &it.target).or(owner);
        extended.extend(changed.and_then(|it| it.as_name_expr()).map(|it| &it.id));
        if let Stmt::Assign(it) = statement {
            values.extend(
                it.targets.iter().filter_map(Expr::as_name_expr).map(|name| (name.id.as_str(), &*it.value)),
            );
        }
        let Some(call) = statement.as_expr_stmt().and_then(|it| it.value.as_call_expr()) else { continue };
        let literal = |expr| {
            Expr::as_name_expr(expr).and_then(|name| values.get(name.id.as_str()).copied()).unwrap_or(expr)
        };
        let string = |expr| {
            literal(expr)
                .as_string_literal_expr()
                .map(|it| (it.value.to_str(), index.line(it.range.start().to_usize())))
        };
        for keyword in &call.arguments.keywords {
            let (key, value) = (keyword.arg.as_ref().map_or("**", |it| it.as_str()), literal(&keyword.value));
            let mut lists = Vec::from_iter(group_of(key).map(|group| (group, value)));
            computed.extend(
                keyword
                    .value
                    .as_name_expr()
                    .filter(|it| extended.contains(&&it.id) && key.contains("require"))
                    .map(|_| key),
            );
            match (key, string(value), value) {
                ("name", Some((name, line)), _) => file.all.packages.push(file.fact(name, "", line)),
                ("python_requires", Some((version, line)), _) => {
                    file.all.toolchain.push(file.fact("python", version, line))
                }
                ("extras_require", _, Expr::Dict(extras)) => {
                    lists.extend(extras.items.iter().map(|it| {
                        (it.key.as_ref().and_then(string).map_or("extra", |it| it.0), literal(&it.value))
                    }));
                }
                ("extras_require" | "**", ..) => computed.push(key),
                _ => {}
            }
            for (group, list) in lists {
                let items = list
                    .as_list_expr()
                    .map(|it| &it.elts[..])
                    .or(list.as_tuple_expr().map(|it| &it.elts[..]));
                for item in items.unwrap_or(std::slice::from_ref(list)) {
                    string(item)
                        .map_or_else(|| computed.push(key), |(text, line)| file.require(group, text, line));
                }
            }
        }
    }
    computed.first().map_or(Ok(()), |key| Err(Unread::Computed(key.to_string())))
}
