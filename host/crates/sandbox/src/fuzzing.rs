//! What must hold for any text that our checks get. `tests/fuzz` feeds these, a line for each argument.

use crate::bindings::app::{Method, Request};
use crate::git::query::Query;
use crate::grants::find_route;

/// Nothing that passes has an option that writes, runs a program or reads outside the project.
pub fn git_options(text: &str) {
    let Ok(query) = Query::check(&Vec::from_iter(text.lines().map(str::to_owned))) else { return };
    for option in query.arguments.iter().take_while(|it| *it != "--") {
        let name = option.split('=').next().unwrap_or_default();
        assert!(
            !["--output", "--no-index", "--ext-diff", "--textconv", "--contents", "--open-files-in-pager"]
                .contains(&name)
        );
    }
    assert!(query.operands().all(|it| it != ".." && !it.starts_with("../") && !it.starts_with('/')));
    query.reads_reflogs();
    query.quotes_working_files();
}

/// Whatever is sent names the host's project, once.
pub fn routes(text: &str) {
    let mut lines = text.lines().map(str::to_owned);
    let (route, first) = (lines.next().unwrap_or_default(), lines.next());
    for (method, body) in [(Method::Get, None), (Method::Post, first.clone())] {
        let query =
            Vec::from_iter(first.iter().filter(|_| body.is_none()).map(|name| (name.clone(), String::new())));
        let request = Request { method, route: route.clone(), query, body };
        let Some(Ok(sent)) =
            find_route(method, &route).map(|(route, _)| crate::app::compose(route, Some("/shop"), &request))
        else {
            continue;
        };
        let in_body = sent.body.iter().flatten().map(|(name, value)| (name, value.as_str()));
        let all = sent.query.iter().map(|(name, value)| (name, Some(value.as_str()))).chain(in_body);
        assert_eq!(
            Vec::from_iter(all.filter(|it| it.0.contains("repoPath")).map(|it| it.1)),
            [Some("/shop")]
        );
    }
}

#[test]
fn samples_hold() {
    for text in ["log\n-p\n--\na", "diff\n--output=x", "/checkpoint\n{\"repo\\u0050ath\": 1}", "/map\narea"] {
        git_options(text);
        routes(text);
    }
}
