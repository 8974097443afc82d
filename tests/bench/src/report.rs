//! The table of results, in Markdown.

pub enum Target {
    /// The peer's figure is at least this many times ours.
    Times(f64),
    /// Ours is at most this much above the peer's.
    Within(f64),
    /// Ours is below this.
    Under(f64),
    None,
}

pub fn heading() {
    println!("| Job | Shadowlens | Peer | Peer ÷ ours | Target |\n|---|---|---|---|---|");
}

pub fn row(job: &str, unit: &str, ours: f64, (peer, theirs): (&str, f64), target: Target) {
    let verdict = |aim: String, is_met| format!("{aim}: {}", if is_met { "met" } else { "MISSED" });
    let target = match target {
        Target::Times(times) => verdict(format!("≥ {times}×"), theirs >= ours * times),
        Target::Within(margin) => verdict(format!("within {margin} {unit}"), ours <= theirs + margin),
        Target::Under(limit) => verdict(format!("< {limit} {unit}"), ours < limit),
        Target::None => String::new(),
    };
    println!(
        "| {job} | {} {unit} | {peer}: {} {unit} | {}× | {target} |",
        figure(ours),
        figure(theirs),
        figure(theirs / ours)
    );
}

fn figure(number: f64) -> String {
    let decimals = [100.0, 10.0].iter().filter(|bound| number < **bound).count();
    format!("{number:.decimals$}")
}
