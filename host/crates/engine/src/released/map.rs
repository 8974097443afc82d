//! `GET /map` and `POST /map/context` as they were released: the ends of a process begin with capitals.

use shadowlens_api::map::{AreaAnswer, ContextAnswer, MapAnswer, Target};

pub fn capitalise_map(answer: &mut MapAnswer) {
    let processes = answer.summary.iter_mut().flat_map(|summary| &mut summary.processes.items);
    processes.for_each(|process| capitalise(&mut process.label));
    if let Some(AreaAnswer::Area(view)) = &mut answer.area {
        view.processes.items.iter_mut().for_each(capitalise);
    }
}

pub fn capitalise_context(answer: &mut ContextAnswer) {
    for target in &mut answer.context.targets {
        if let Target::Symbol(symbol) = target {
            symbol.processes.items.iter_mut().for_each(capitalise);
        }
    }
}

fn capitalise(label: &mut String) {
    let capitalised = |name: &str| {
        String::from_iter(name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)))
    };
    *label = Vec::from_iter(label.split(" -> ").map(capitalised)).join(" -> ");
}
