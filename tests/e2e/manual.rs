//! The parts of the manual that come from the code. `UPDATE_DOCS=1 cargo test manual` writes them anew.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use shadowlens_api::route::InApp;

const BEGIN: &str = "<!-- generated -->\n";
const END: &str = "<!-- end -->";

#[track_caller]
fn check(page: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let text = fs::read_to_string(&path).unwrap();
    let ((before, _), (_, after)) = (text.split_once(BEGIN).unwrap(), text.split_once(END).unwrap());
    let current = format!("{before}{BEGIN}{generated}{END}{after}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert!(text == current, "{page} is behind the code. Run `UPDATE_DOCS=1 cargo test manual`.");
    }
}

#[test]
fn the_table_of_routes_is_that_of_their_types() {
    let mut table = "| Route | Grant | Writes | In the app | 202 after | Takes | Answers |\n|---|---|---|---|---|---|---|\n".to_owned();
    for route in shadowlens_api::all_routes() {
        let grant = route.grant.map_or("none".to_owned(), |grant| format!("`{grant}`"));
        let [writes, in_app] =
            [route.writes, route.in_app != InApp::No].map(|is_so| if is_so { "yes" } else { "" });
        let patience = route.patience.map(|wait| format!("{} s", wait.as_secs())).unwrap_or_default();
        let (takes, answers) = (route.takes, route.answers);
        writeln!(
            table,
            "| `{route}` | {grant} | {writes} | {in_app} | {patience} | `{takes}` | `{answers}` |"
        )
        .unwrap();
    }
    check("docs/api.md", &table);
}
