//! Commands and images in Makefiles, tox, CI and container files. These are read line by line.

use std::sync::LazyLock;

use regex::Regex;
use shadowlens_codemap::file_name;

use super::Reading;
use super::unread::Unread;
use crate::regex;

static TARGET: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)^([A-Za-z][\w-]*)[ \t]*:(?:$|[\s\w$])"));
static IMAGE: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^\s*(?:(?i:FROM)\s+(?:--\S+\s+)*|image:\s*["']?)([^\s"']+)"#));

pub(super) fn read_targets(file: &mut Reading<'_>) -> Result<(), Unread> {
    let program = if file_name(file.path).ends_with("ustfile") { "just" } else { "make" };
    for ((number, line), next) in file.lines().zip(file.text.lines().skip(1).chain([""])) {
        let first_step = if next.starts_with([' ', '\t']) { next } else { "" };
        file.all.commands.extend(
            TARGET.captures(line).map(|it| file.fact(&format!("{program} {}", &it[1]), first_step, number)),
        );
    }
    Ok(())
}

pub(super) fn read_tox(file: &mut Reading<'_>) -> Result<(), Unread> {
    let mut command = None;
    for ((number, line), next) in file.lines().zip(file.text.lines().skip(1).chain([""])) {
        if let Some(section) = line.trim_end().strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            command = section.strip_prefix("testenv").map(|name| format!("tox{}", name.replace(':', " -e ")));
        } else if let Some((name, (_, value))) =
            command.as_ref().zip(line.split_once('=').filter(|it| it.0.trim_end() == "commands"))
        {
            let (value, number) = if value.trim().is_empty() { (next, number + 1) } else { (value, number) };
            file.all.commands.push(file.fact(name, value, number));
        }
    }
    Ok(())
}

/// In YAML, each `run` or `script`, with the first line of a block. In a shell script, each command at the top level.
pub(super) fn read_ci(file: &mut Reading<'_>) -> Result<(), Unread> {
    let is_script = file.text.starts_with("#!");
    for ((number, line), next) in file.lines().zip(file.text.lines().skip(1).chain([""])) {
        let step =
            line.trim_start_matches([' ', '-']).split_once(':').filter(|it| matches!(it.0, "run" | "script"));
        let is_syntax = |word: &str| {
            word.contains(['=', '('])
                || ["if", "fi", "for", "done", "else", "set", "cd", "case", "esac"].contains(&word)
        };
        let command = match step.map(|it| it.1.trim()) {
            _ if is_script => Some((line, number)).filter(|_| {
                line.starts_with(char::is_alphabetic) && !line.split(' ').next().is_some_and(is_syntax)
            }),
            Some("" | "|" | "|-" | ">" | ">-") => Some((next.trim_start_matches([' ', '-']), number + 1)),
            other => other.map(|command| (command, number)),
        };
        file.all.ci_commands.extend(command.map(|(command, number)| file.fact("CI", command, number)));
    }
    Ok(())
}

pub(super) fn read_images(file: &mut Reading<'_>) -> Result<(), Unread> {
    for (number, line) in file.lines() {
        file.all.images.extend(IMAGE.captures(line).map(|it| file.fact("image", &it[1], number)));
    }
    Ok(())
}
