use super::*;
#[test]
#[ignore]
fn dump() {
    let root = std::env::var("ROOT").unwrap();
    let out =
        std::process::Command::new("find").args([".", "-type", "f"]).current_dir(&root).output().unwrap();
    let list = String::from_utf8(out.stdout).unwrap();
    let files: Vec<_> = list
        .lines()
        .map(|it| &it[2..])
        .filter(|it| crate::is_mapped(it))
        .map(|it| (it, std::fs::read(format!("{root}/{it}")).unwrap()))
        .collect();
    let began = std::time::Instant::now();
    let map = Project::of_files(files).map;
    eprintln!("took {:?}", began.elapsed());
    let mut all = serde_json::Map::new();
    for (file, links) in (0..).zip(&map.links) {
        let files: Vec<_> =
            links.files.iter().filter(|it| !it.is_followed).map(|it| (map.path(it.to), it.line)).collect();
        let edges: Vec<_> = links
            .edges
            .iter()
            .filter(|it| it.to.file != file)
            .map(|it| (map.path(it.to.file), map.name(it.to), it.line))
            .collect();
        let defs: Vec<_> =
            (0..map.facts(file).defs.len() as u32).map(|it| map.facts(file).full_name(it)).collect();
        all.insert(map.path(file).into(), serde_json::json!({"files": files, "edges": edges, "defs": defs, "test": map.layout.is_test[file as usize], "errors": map.facts(file).has_syntax_errors, "packages": Vec::from_iter(links.packages.iter().map(|it| &it.name))}));
    }
    std::fs::write(std::env::var("OUT").unwrap(), serde_json::to_string(&all).unwrap()).unwrap();
}
#[test]
#[ignore]
fn sexp() {
    let path = std::env::var("FILE").unwrap();
    let source = std::fs::read_to_string(&path).unwrap();
    let language: tree_sitter::Language = match path.rsplit('.').next().unwrap() {
        "java" => tree_sitter_java::LANGUAGE.into(),
        "kt" => tree_sitter_kotlin_ng::LANGUAGE.into(),
        "cs" => tree_sitter_c_sharp::LANGUAGE.into(),
        "c" => tree_sitter_c::LANGUAGE.into(),
        "php" => tree_sitter_php::LANGUAGE_PHP.into(),
        "rb" => tree_sitter_ruby::LANGUAGE.into(),
        "swift" => tree_sitter_swift::LANGUAGE.into(),
        _ => tree_sitter_cpp::LANGUAGE.into(),
    };
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&language).unwrap();
    println!("{}", parser.parse(&source, None).unwrap().root_node().to_sexp());
}
#[test]
#[ignore]
fn errs() {}
