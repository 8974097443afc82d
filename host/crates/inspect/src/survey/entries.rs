//! Where a project is entered: its apps, and the routes, pages and commands that a framework calls.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use shadowlens_api::inspect::Fact;
use shadowlens_api::pack::Routes;
use shadowlens_codemap::{CodeMap, SymbolKind, file_name, language_name};

use crate::view::{File, View};
use crate::{LineIndex, Result, fact, first, place, regex};

const ROUTES_NAMED: usize = 4;
const ROLES: [&str; 4] = ["route", "page", "command", "job"];
/// A package, what its app is called, and how a file that imports the package makes one.
const APPS: [(&str, &str, &str); 14] = [
    ("fastapi", "FastAPI app", "= FastAPI("),
    ("flask", "Flask app", "= Flask("),
    ("starlette", "Starlette app", "= Starlette("),
    ("django", "Django app", "sgi_application()"),
    ("celery", "Celery app", "= Celery("),
    ("express", "Express app", "= express()"),
    ("hono", "Hono app", "= new Hono"),
    ("koa", "Koa app", "= new Koa("),
    ("fastify", "Fastify app", "astify("),
    ("@nestjs", "NestJS app", "NestFactory.create"),
    ("react-dom", "React app", "Root("),
    ("vue", "Vue app", "createApp("),
    ("github.com/gin-gonic/gin", "Gin app", "= gin."),
    ("org.springframework.boot", "Spring Boot app", "@SpringBootApplication"),
];
/// In these, a route is a call that names its path.
const ROUTERS: [&str; 10] = [
    "express",
    "hono",
    "fastify",
    "@koa/router",
    "@tanstack/react-router",
    "github.com/gin-gonic/gin",
    "github.com/labstack/echo",
    "github.com/go-chi/chi",
    "axum",
    "django.urls",
];
/// What is in such a folder serves the developers, and is not the product.
const TOOLING: [&str; 7] = ["scripts", "tools", "bench", "benchmarks", "benches", "docs", "build"];

static ROUTE_CALL: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r#"(?m)^[ \t]*[\w.]*\.((?i:get|post|put|patch|delete|all|route))\(\s*["'`](/[^"'`\n]*)"#,
        r#"|^export const \w+ = create(?:Lazy)?FileRoute()\(["']([^"'\n]+)|^[ \t]*(?:re_)?path()\(\s*r?["']([^"'\n]*)"#,
    ))
});
static ROUTER_PREFIX: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"\b(?:APIRouter|Blueprint)\((?:[^)]*?prefix\s*=\s*["']([^"']*))?"#));
static ROUTE_DECORATOR: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"@(?:\w+\.)*(?i:(get|post|put|patch|delete)|route|request)(?:Mapping)?\(\s*["']([^"'\n]*)"#)
});
/// A decorator's arguments may take several lines.
const DECORATOR_LINES: usize = 8;

fn imports(packages: &[&str], package: &str) -> bool {
    packages.iter().any(|imported| {
        imported
            .strip_prefix(package)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.', ':']))
    })
}

pub fn is_tooling(path: &str) -> bool {
    path.split('/').any(|part| TOOLING.contains(&part) || part.starts_with('.'))
        || file_name(path) == "build.rs"
}

impl View<'_> {
    /// The apps and main functions, and the routes by file. Only a package from outside counts, so the examples in a
    /// framework's own comments do not.
    pub(super) fn entries(&self, map: &CodeMap, own: &[&File]) -> Result<(Vec<Fact>, Vec<Routes>)> {
        let own_paths = HashSet::<_>::from_iter(own.iter().map(|file| file.path.as_str()));
        let is_own = |path: &str| own_paths.contains(path) && !map.is_generated_file(path);
        let mut packages = HashMap::<_, Vec<_>>::new();
        map.package_imports().for_each(|import| packages.entry(import.file).or_default().push(import.target));
        let mut called = BTreeMap::<_, Vec<_>>::new();
        for symbol in map.called_by_frameworks(&ROLES, self.store)? {
            called.entry(symbol.file).or_default().push(symbol);
        }
        let packages_of = |path: &str| packages.get(path).map_or(&[][..], Vec::as_slice);
        let is_candidate = |path: &str| {
            called.contains_key(path)
                || APPS
                    .iter()
                    .map(|app| app.0)
                    .chain(ROUTERS)
                    .any(|package| imports(packages_of(path), package))
        };
        let read = |path: &str, text: &str| {
            let lines = Vec::from_iter(text.lines());
            let mut apps = APPS.iter().filter(|(package, ..)| imports(packages_of(path), package));
            let app = apps.find_map(|(_, name, making)| {
                let is_code = |line: &str| !line.trim_start().starts_with(['*', '/', '#']);
                let at = lines.iter().position(|line| line.contains(making) && is_code(line))?;
                Some(fact(name, "", path, at as u32 + 1))
            });
            let mut routes = Vec::new();
            if ROUTERS.iter().any(|router| imports(packages_of(path), router)) {
                let index = LineIndex::of(text);
                routes.extend(ROUTE_CALL.captures_iter(text).filter_map(|found| {
                    let (_, [method, address]) = found.extract();
                    Some(("route", route(method, address), index.line(found.get(0)?.start())))
                }));
            }
            // With several routers in a file, it is not known which one a route is on.
            let prefix = match &Vec::from_iter(ROUTER_PREFIX.captures_iter(text))[..] {
                [only] => only.get(1).map_or("", |prefix| prefix.as_str().trim_end_matches('/')),
                _ => "",
            };
            let of_framework =
                called.get(path).into_iter().flatten().filter(|_| routes.is_empty()).map(|symbol| {
                    let line = (symbol.line as usize).min(lines.len());
                    let above = lines[line.saturating_sub(DECORATOR_LINES)..line].join("\n");
                    let address =
                        ROUTE_DECORATOR.captures_iter(above.rsplit("\n\n").next().unwrap_or_default()).last();
                    let name = address.map(|found| {
                        route(
                            found.get(1).map_or("", |method| method.as_str()),
                            &format!("{prefix}{}", &found[2]),
                        )
                    });
                    (symbol.role, name.unwrap_or(symbol.name.clone()), symbol.line)
                });
            routes.extend(Vec::from_iter(of_framework));
            let by_file = routes.first().map(|(role, _, line)| Routes {
                role: (*role).to_owned(),
                names: first(ROUTES_NAMED, routes.iter().map(|(_, name, _)| name.clone())),
                place: place(path, *line),
            });
            (app, by_file)
        };
        let candidates =
            Vec::from_iter(own.iter().copied().filter(|file| is_own(&file.path) && is_candidate(&file.path)));
        let (apps, routes): (Vec<_>, Vec<_>) = self.each_text(&candidates, read)?.0.into_iter().unzip();

        let mains = map.definitions().filter(|symbol| {
            let name = if language_name(symbol.file()) == Some("C#") { "Main" } else { "main" };
            symbol.last_name() == name && matches!(symbol.kind(), SymbolKind::Function | SymbolKind::Method)
        });
        let mains = mains.filter(|main| is_own(main.file()) && !main.is_test());
        let runnable =
            own.iter().filter(|file| ["__main__.py", "manage.py"].contains(&file_name(&file.path)));
        let starts = apps
            .into_iter()
            .flatten()
            .chain(runnable.map(|file| fact(file_name(&file.path), "", &file.path, 1)));
        let starts = starts.chain(mains.map(|main| fact(&main.name(), "", main.file(), main.line())));
        let mut routes = Vec::from_iter(routes.into_iter().flatten());
        routes.sort_by_key(|file| (is_tooling(&file.place.file), std::cmp::Reverse(file.names.total)));
        Ok((starts.collect(), routes))
    }
}

fn route(method: &str, address: &str) -> String {
    let address = if address.is_empty() { "/" } else { address };
    if method.is_empty() || method == "route" {
        address.to_owned()
    } else {
        format!("{} {address}", method.to_uppercase())
    }
}
