//! The grammar as help shows it: commands by task, and only the flags that do something.

use clap::CommandFactory;

use super::Cli;

const OF_SERVER: &[&str] = &["track", "toolsets", "component", "policy"];
const OF_TOOL: &[&str] = &["component", "policy"];

/// They only read, and may print more than a screen.
pub const PAGED: &[&str] = &["log", "show", "diff", "turns", "blame", "map", "uses", "lens", "audit-log"];
const COLOURED: &[&str] = &[
    "log", "show", "diff", "turns", "blame", "restore", "revert", "undo", "bisect", "comments", "memory",
    "doctor",
];

/// Each command, with the options for the tools that have an effect on it.
type Task = (&'static str, &'static [(&'static str, &'static [&'static str])]);

const TASKS: &[Task] = &[
    (
        "Set up",
        &[("connect", OF_SERVER), ("track", &[]), ("untrack", &[]), ("doctor", OF_TOOL), ("status", &[])],
    ),
    (
        "See what changed",
        &[("turns", &[]), ("log", &[]), ("show", &[]), ("diff", &[]), ("blame", &[]), ("ui", OF_TOOL)],
    ),
    (
        "Save and go back",
        &[
            ("checkpoint", OF_TOOL),
            ("revert", OF_TOOL),
            ("restore", &[]),
            ("undo", &[]),
            ("bisect", &[]),
            ("purge", &[]),
        ],
    ),
    ("Review a change", &[("lens", OF_TOOL), ("comments", &[]), ("check", OF_TOOL), ("tests", OF_TOOL)]),
    (
        "Understand the code",
        &[
            ("map", OF_TOOL),
            ("uses", OF_TOOL),
            ("ask", OF_TOOL),
            ("docs", OF_TOOL),
            ("pack", OF_TOOL),
            ("memory", &[]),
        ],
    ),
    (
        "Look after the tools and the engine",
        &[
            ("call", OF_SERVER),
            ("audit", &["toolsets", "component", "policy"]),
            ("audit-log", &[]),
            ("hook", OF_TOOL),
            ("service", &[]),
            ("stop", &[]),
            ("completions", &[]),
        ],
    ),
];

pub fn grammar() -> clap::Command {
    let mut grammar = Cli::command();
    let flags = Vec::from_iter(grammar.get_arguments().cloned());
    let mut listing = String::new();
    for (task, commands) in TASKS {
        listing += &format!("{task}:\n");
        for (name, effective) in *commands {
            let about = grammar.find_subcommand(name).and_then(clap::Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            listing += &format!("  {name:<12} {}\n", about.split(". ").next().unwrap_or_default());
            // A command's own copy of a global flag stands in for the inherited one.
            let idle = flags.iter().filter(|flag| match flag.get_id().as_str() {
                "no_pager" => !PAGED.contains(name),
                "color" => !COLOURED.contains(name),
                id => OF_SERVER.contains(&id) && !effective.contains(&id),
            });
            grammar = grammar
                .mut_subcommand(name, |command| command.args(idle.map(|flag| flag.clone().hide(true))));
        }
        listing.push('\n');
    }
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{listing}Options:\n{{options}}{{after-help}}"
    );
    grammar.help_template(template)
}

/// Prints the help or the mistake that the command line comes to.
pub fn exit_with(usage: clap::Error) -> ! {
    grammar().try_get_matches().err().unwrap_or(usage).exit()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_one_task() {
        let mut listed =
            Vec::from_iter(TASKS.iter().flat_map(|(_, commands)| *commands).map(|(name, _)| *name));
        let all = Cli::command();
        let mut visible =
            Vec::from_iter(all.get_subcommands().filter(|it| !it.is_hide_set()).map(|it| it.get_name()));
        listed.sort_unstable();
        visible.sort_unstable();
        assert_eq!(listed, visible);
        grammar().debug_assert();
    }
}
