//! Dependents beside those that gopls and rust-analyzer find, and import edges beside grimp's and
//! dependency-cruiser's. Each miss goes to stderr.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::bench::{Bench, run as run_command};
use crate::language_server::{DocumentSymbol, LanguageServer, Position};
use crate::mcp::Client;

const SAMPLE: usize = 200;
/// LSP's kinds: method, class, enum, interface, function, variable, constant, struct, type alias.
const METHOD: u32 = 6;
const TOP_LEVEL: [u32; 8] = [5, 10, 11, 12, 13, 14, 23, 26];

const GRIMP: &str = "import grimp, json, os
graph = grimp.build_graph('django', cache_dir=None)
def file(module):
    path = module.replace('.', '/')
    return path + ('/__init__.py' if os.path.isdir(path) else '.py')
print(json.dumps({file(it): [file(to) for to in graph.find_modules_directly_imported_by(it)] for it in graph.modules}))";

#[derive(Default)]
pub struct Score {
    right: usize,
    wrong: usize,
    missed: usize,
    asked: usize,
}

impl Score {
    pub fn add(&mut self, what: &str, found: &BTreeSet<String>, wanted: &BTreeSet<String>) {
        let (wrong, missed) = (found - wanted, wanted - found);
        if wrong.len() + missed.len() > 0 {
            eprintln!("{what}: wrong {wrong:?}, missed {missed:?}");
        }
        self.right += found.len() - wrong.len();
        (self.wrong, self.missed, self.asked) =
            (self.wrong + wrong.len(), self.missed + missed.len(), self.asked + 1);
    }

    pub fn print(&self, job: &str, peer: &str) {
        let share = |others: usize| self.right as f64 / (self.right + others).max(1) as f64;
        println!(
            "| {job} | {peer} | {} | {} | {:.3} | {:.3} |",
            self.asked,
            self.right + self.missed,
            share(self.wrong),
            share(self.missed)
        );
    }
}

pub fn heading() {
    println!("| Job | Peer | Asked | Links | Precision | Recall |\n|---|---|---|---|---|---|");
}

pub fn run(bench: &Bench) -> Result<()> {
    heading();
    let django = bench.copy(&bench.supplies.django()?, "django")?;
    let mut grimp = bench.command("python3", &django, &["-B", "-c", GRIMP]);
    let edges =
        serde_json::from_str(&run_command(grimp.env("PYTHONPATH", bench.supplies.pip("grimp", "grimp")?))?)?;
    imports(bench, &django, &edges)?.print("Django, import edges", "grimp");

    let rxjs = bench.copy(&bench.supplies.rxjs()?, "rxjs")?;
    let arguments = ["src", "--no-config", "--ts-pre-compilation-deps", "-T", "json"];
    let cruised: Value = serde_json::from_str(&run_command(&mut bench.command(
        bench.supplies.depcruise()?,
        &rxjs,
        &arguments,
    ))?)?;
    let edges =
        items(&cruised["modules"]).filter(|it| text(&it["source"]).starts_with("src/")).map(|module| {
            let resolved = items(&module["dependencies"]).filter(|it| it["couldNotResolve"] != true);
            (text(&module["source"]), resolved.map(|it| text(&it["resolved"])).collect())
        });
    imports(bench, &rxjs, &edges.collect())?.print("rxjs, import edges", "dependency-cruiser");

    let tokio = bench.copy(&bench.supplies.tokio()?, "tokio")?;
    let mut analyzer = std::process::Command::new("rust-analyzer");
    analyzer.current_dir(&tokio).env("CARGO_TARGET_DIR", bench.home.path().join("target"));
    let options = json!({ "cargo": { "features": ["full"], "buildScripts": { "enable": false } }, "cfg": { "setTest": false }, "checkOnSave": false });
    let mut server = LanguageServer::start(analyzer, &tokio, &options)?;
    server.wait_until_quiet()?;
    dependents(bench, &tokio, server, ("tokio", "rust-analyzer"), |file| file.starts_with("src/"))
}

pub fn go(bench: &Bench) -> Result<()> {
    heading();
    let tools = bench.supplies.conda("go", "go-nocgo gopls")?;
    let go = bench.copy(&tools.join("go"), "go")?;
    let tool = |name: &str, args: &[&str]| {
        let mut command = bench.command(tools.join("bin").join(name), &go, args);
        command
            .env("GOROOT", &go)
            .env("PATH", tools.join("bin"))
            .env("GOPROXY", "off")
            .env("GOTELEMETRY", "off");
        command
    };
    let built = run_command(&mut tool(
        "go",
        &["list", "-f", "{{range .GoFiles}}{{$.ImportPath}}/{{.}} {{end}}", "std"],
    ))?;
    let built: BTreeSet<_> = built.split_whitespace().filter(|file| !file.starts_with("vendor/")).collect();
    let server = LanguageServer::start(tool("gopls", &[]), &go.join("src"), &Value::Null)?;
    dependents(bench, &go.join("src"), server, ("Go's standard library", "gopls"), |file| {
        built.contains(file)
    })
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn serve(bench: &Bench, project: &Path) -> Result<Client> {
    run_command(&mut bench.shadowlens(project, &["track"]))?;
    Client::start(bench.shadowlens(project, &[]))
}

pub fn target(client: &mut Client, mut arguments: Value) -> Result<Value> {
    arguments["limit"] = 1000.into();
    Ok(client.call("get_code_context", arguments)?["structuredContent"]["context"]["targets"][0].take())
}

/// Judges the links among the files that the peer knows, tests aside.
pub fn imports(bench: &Bench, project: &Path, edges: &BTreeMap<String, BTreeSet<String>>) -> Result<Score> {
    let (mut client, mut score) = (serve(bench, project)?, Score::default());
    for (file, wanted) in edges {
        let target = target(&mut client, json!({ "files": [file] }))?;
        let is_judged = |other: &String| other != file && edges.contains_key(other);
        let found = items(&target["imports"]["items"]).map(text).filter(is_judged).collect();
        if target["reason"] != "test" {
            score.add(file, &found, &wanted.iter().filter(|it| is_judged(it)).cloned().collect());
        }
    }
    Ok(score)
}

/// The files on the map, tests aside.
pub fn mapped_files(client: &mut Client) -> Result<BTreeSet<String>> {
    let mut files = BTreeSet::new();
    loop {
        let mut page =
            client.call("get_map", json!({ "area": ".", "limit": 1000, "offset": files.len() }))?;
        let page = page["structuredContent"]["area"]["files"].take();
        files.extend(items(&page["items"]).map(text));
        if page["total"].as_u64().is_none_or(|total| files.len() as u64 >= total) {
            return Ok(files);
        }
    }
}

/// Compares, for a seeded sample of the server's own symbols, the files that use each.
fn dependents(
    bench: &Bench,
    project: &Path,
    mut server: LanguageServer,
    (corpus, peer): (&str, &str),
    is_judged: impl Fn(&str) -> bool,
) -> Result<()> {
    let mut client = serve(bench, project)?;
    let files: BTreeSet<_> = mapped_files(&mut client)?.into_iter().filter(|file| is_judged(file)).collect();
    let line_of = |file: &str, line: usize| {
        fs::read_to_string(project.join(file)).ok()?.lines().nth(line).map(str::to_owned)
    };
    let mut groups = [("top-level", Vec::new()), ("methods", Vec::new())];
    for file in &files {
        for (name, is_method, at) in server.symbols(file)?.iter().flat_map(named) {
            groups[usize::from(is_method)].1.push((file, name, at));
        }
    }
    for (label, mut symbols) in groups {
        fastrand::Rng::with_seed(1).shuffle(&mut symbols);
        let mut score = Score::default();
        for (home, name, at) in symbols {
            let references = server.locations("references", home, at)?;
            let is_code = |file: &str, line| {
                line_of(file, line).is_some_and(|line| !line.trim_start().starts_with("//"))
            };
            let mut wanted = BTreeSet::new();
            for reference in &references {
                let start = reference.range.start;
                let Some(file) =
                    server.file_of(reference).filter(|file| file != home && files.contains(*file))
                else {
                    continue;
                };
                // gopls also lists each call through an interface that the method fits.
                let is_direct = |server: &mut LanguageServer| {
                    Ok::<_, anyhow::Error>(
                        peer != "gopls"
                            || label != "methods"
                            || server.leads_to((file, start), (home, at))?,
                    )
                };
                if !wanted.contains(file) && is_code(file, start.line) && is_direct(&mut server)? {
                    wanted.insert(file.to_owned());
                }
            }
            if wanted.is_empty() {
                continue;
            }
            let (target, mut found) = (
                target(&mut client, json!({ "symbols": [{ "name": name, "file": home }] }))?,
                BTreeSet::new(),
            );
            for user in items(&target["dependents"]["items"]) {
                let file = text(if user["file"].is_null() { &user["symbol"]["file"] } else { &user["file"] });
                let line = user["use"]["line"].as_u64().unwrap_or(1) as usize - 1;
                let word = name.rsplit('.').next().unwrap_or_default();
                let at = Position {
                    line,
                    character: line_of(&file, line).and_then(|it| it.rfind(word)).unwrap_or(0),
                };
                // Code for another platform is unknown to the server, and so neither right nor wrong.
                let is_new = file != *home && files.contains(&file) && !found.contains(&file);
                if is_new
                    && (wanted.contains(&file)
                        || (!server.locations("definition", &file, at)?.is_empty()
                            && !server.symbols(&file)?.is_empty()))
                {
                    found.insert(file);
                }
            }
            // A use in a file's own test module is listed apart.
            items(&target["tests"]["items"])
                .map(text)
                .filter(|it| !found.contains(it))
                .for_each(|it| _ = wanted.remove(&it));
            score.add(&format!("{home} {name}"), &found, &wanted);
            if score.asked == SAMPLE {
                break;
            }
        }
        score.print(&format!("{corpus}, dependents, {label}"), peer);
    }
    Ok(())
}

/// As Shadowlens writes them: gopls says `(*T).m`, and rust-analyzer puts `m` below `impl T<…>`.
fn named(symbol: &DocumentSymbol) -> Vec<(String, bool, Position)> {
    let plain = |name: &str| {
        let mut depth = 0;
        let outside = name.chars().filter(|letter| {
            depth += i32::from("<[".contains(*letter)) - i32::from(">]".contains(*letter));
            depth == 0 && !">]()*".contains(*letter)
        });
        outside.collect::<String>().rsplit(' ').next().unwrap_or_default().to_owned()
    };
    let own = (symbol.kind == METHOD || TOP_LEVEL.contains(&symbol.kind))
        .then(|| (plain(&symbol.name), symbol.kind == METHOD, symbol.selection_range.start));
    let members =
        symbol.children.iter().filter(|_| symbol.name.starts_with("impl") && !symbol.name.contains(" for "));
    let members =
        members.map(|it| (format!("{}.{}", plain(&symbol.name), it.name), true, it.selection_range.start));
    own.into_iter().chain(members).collect()
}
