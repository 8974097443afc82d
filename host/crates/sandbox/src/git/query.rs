//! Checks a guest's arguments and rewrites them into the only form that git is given.
//!
//! Invariant: in that form every option is one argument with its value joined, and no other
//! argument begins with `-`. So git cannot take for an option what we took for a value or a
//! path, even where it disagrees with us about what an option takes.

use std::path::Path;

use shadowlens_platform as platform;

use super::options::{SUBCOMMANDS, Subcommand, Value};

const IGNORE_SUBMODULES: &str = "--ignore-submodules=dirty";
const MAX_ARGUMENT_BYTES: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("The git command is longer than 64 KiB. Split it up.")]
    TooLong,
    #[error("A git argument cannot hold a NUL character. Remove it.")]
    HoldsNul,
    #[error("The git command is empty. Begin with one of: {names}.", names = subcommand_names())]
    Empty,
    #[error("{0:?} is not a read-only git subcommand. Begin with one of: {names}.", names = subcommand_names())]
    UnknownSubcommand(String),
    #[error(
        "The option {option:?} is not allowed for git {subcommand}. Only options that read the history and do nothing else are. Run the command without it."
    )]
    UnknownOption { option: String, subcommand: &'static str },
    #[error(
        "The option {option:?} is not allowed for git {subcommand}. Options are spelt in full: did you mean {full}?"
    )]
    Abbreviated { option: String, subcommand: &'static str, full: String },
    #[error("The option {0} takes no value. Remove it.")]
    TakesNoValue(String),
    #[error("The option {0} needs a value. Put one after it.")]
    LacksValue(String),
    #[error("The format placeholder %G would start a signature program. Remove it.")]
    Signature,
    #[error("{0:?} looks like an option. Put options before `--`, and write such a path as ./name.")]
    LooksLikeOption(String),
    #[error("{0:?} may lie outside the project. Give a path from the project's root, without `..`.")]
    Outside(String),
}

/// A git command that is safe to run in a private git directory.
#[derive(Debug)]
pub struct Query {
    pub subcommand: &'static str,
    /// What follows the subcommand.
    pub arguments: Vec<String>,
    /// Every path means itself.
    pub without_patterns: bool,
}

impl Query {
    pub fn check(args: &[String]) -> Result<Self, Refusal> {
        if args.iter().map(|arg| arg.len() + 1).sum::<usize>() > MAX_ARGUMENT_BYTES {
            return Err(Refusal::TooLong);
        }
        if args.iter().any(|arg| arg.contains('\0')) {
            return Err(Refusal::HoldsNul);
        }
        let mut rest = args.iter();
        let name = rest.next().ok_or(Refusal::Empty)?;
        let subcommand = Subcommand::find(name).ok_or_else(|| Refusal::UnknownSubcommand(name.clone()))?;
        let mut query = Self { subcommand: subcommand.name, arguments: Vec::new(), without_patterns: false };
        let mut paths_only = false;
        while let Some(arg) = rest.next() {
            if paths_only || !arg.starts_with('-') || arg == "-" {
                check_operand(arg)?;
                query.arguments.push(arg.clone());
            } else if arg == "--" {
                paths_only = true;
                query.arguments.push(arg.clone());
            } else if arg.starts_with("--") {
                query.arguments.push(long_option(subcommand, arg, &mut rest)?);
            } else {
                query.arguments.extend(short_options(subcommand, arg, &mut rest)?);
            }
        }
        query.add_implied_arguments();
        query.take_brackets_literally();
        Ok(query)
    }

    fn add_implied_arguments(&mut self) {
        match self.subcommand {
            // Otherwise git enters a submodule and obeys its configuration.
            "diff" | "status" => self.arguments.insert(0, IGNORE_SUBMODULES.to_owned()),
            // With no revision it would summarise its empty stdin and print nothing.
            "shortlog" => drop(self.arguments.splice(..0, ["--default".to_owned(), "HEAD".to_owned()])),
            _ => {}
        }
    }

    /// Git reads `app/[id]/p.ts` as a pattern that also matches `app/i/p.ts`. A path with no `*`
    /// or `?` means itself.
    fn take_brackets_literally(&mut self) {
        let is_pattern = |operand: &str| operand.contains(['*', '?']);
        self.without_patterns =
            self.operands().any(|it| it.contains('[')) && !self.operands().any(is_pattern);
        if !self.without_patterns && self.subcommand != "blame" {
            let paths = self.arguments.iter_mut().skip_while(|argument| *argument != "--");
            let bracketed =
                paths.filter(|path| path.contains('[') && !is_pattern(path) && !path.starts_with(':'));
            bracketed.for_each(|path| path.insert_str(0, ":(literal)"));
        }
    }

    /// Revisions and paths.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(String::as_str).filter(|argument| !argument.starts_with('-'))
    }

    pub fn has_option(&self, names: &[&str]) -> bool {
        self.arguments.iter().any(|argument| names.contains(&argument.as_str()))
    }

    pub fn reads_index(&self) -> bool {
        matches!(self.subcommand, "status" | "diff" | "blame" | "ls-files")
            || self.operands().any(|operand| operand.starts_with(':'))
    }

    pub fn reads_reflogs(&self) -> bool {
        let names_a_reflog = |argument: &String| ["@{", "reflog"].iter().any(|mark| argument.contains(mark));
        self.arguments.iter().any(|argument| names_a_reflog(argument) || argument.starts_with("-g"))
    }

    fn own_options(&self) -> impl Iterator<Item = &str> {
        let options = self.arguments.iter().map(String::as_str).filter(|argument| argument.starts_with('-'));
        options.filter(|option| !["--", IGNORE_SUBMODULES].contains(option))
    }

    fn only_counts_changes(&self) -> bool {
        let counts = ["--stat", "--numstat", "--shortstat", "--name-only", "--name-status"];
        self.has_option(&counts) && self.own_options().all(|option| counts.contains(&option))
    }

    /// Whether the output is a patch in git's default form, which names each file that it quotes.
    pub fn is_plain_patch(&self) -> bool {
        let is_plain =
            |option: &str| ["-p", "-w", "-b", "--no-color"].contains(&option) || option.starts_with("-U");
        self.subcommand == "diff" && self.own_options().all(is_plain)
    }

    /// Whether the output can quote working files that no argument names.
    pub fn quotes_working_files(&self) -> bool {
        match self.subcommand {
            "diff" => !self.has_option(&["--cached", "--staged"]) && !self.only_counts_changes(),
            "status" => self.has_option(&["-v", "--verbose"]),
            _ => false,
        }
    }
}

fn subcommand_names() -> String {
    Vec::from_iter(SUBCOMMANDS.iter().map(|subcommand| subcommand.name)).join(", ")
}

fn long_option<'a>(
    subcommand: &Subcommand,
    arg: &'a str,
    rest: &mut impl Iterator<Item = &'a String>,
) -> Result<String, Refusal> {
    let (name, joined) = arg.split_once('=').map_or((arg, None), |(name, value)| (name, Some(value)));
    let value = match (takes(subcommand, name)?, joined) {
        (Value::None, Some(_)) => return Err(Refusal::TakesNoValue(name.to_owned())),
        (Value::None | Value::Optional, None) => return Ok(name.to_owned()),
        (Value::Required, None) => rest.next().ok_or_else(|| Refusal::LacksValue(name.to_owned()))?,
        (_, Some(value)) => value,
    };
    if matches!(name, "--format" | "--pretty" | "--group") && asks_for_signature(value) {
        return Err(Refusal::Signature);
    }
    Ok(format!("{name}={value}"))
}

/// Takes a cluster such as `-sn` or `-pU5` apart.
fn short_options<'a>(
    subcommand: &Subcommand,
    arg: &'a str,
    rest: &mut impl Iterator<Item = &'a String>,
) -> Result<Vec<String>, Refusal> {
    let letters = &arg[1..];
    if subcommand.takes_a_count() && letters.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(vec![arg.to_owned()]);
    }
    let mut options = Vec::new();
    for (at, letter) in letters.char_indices() {
        let name = format!("-{letter}");
        let joined = &letters[at + letter.len_utf8()..];
        let value = match takes(subcommand, &name)? {
            Value::None => {
                options.push(name);
                continue;
            }
            // An empty value cannot be joined, and git would take the next argument for it.
            Value::Required if joined.is_empty() => rest
                .next()
                .filter(|value| !value.is_empty())
                .ok_or_else(|| Refusal::LacksValue(name.clone()))?,
            Value::Required | Value::Optional => joined,
        };
        options.push(name + value);
        break;
    }
    Ok(options)
}

fn takes(subcommand: &Subcommand, name: &str) -> Result<Value, Refusal> {
    if let Some((_, value)) = subcommand.options().find(|(listed, _)| *listed == name) {
        return Ok(value);
    }
    let full = subcommand.options().find(|(listed, _)| name.len() > 2 && listed.starts_with(name));
    let (option, subcommand) = (name.to_owned(), subcommand.name);
    Err(match full {
        Some((full, _)) => Refusal::Abbreviated { option, subcommand, full: full.to_owned() },
        None => Refusal::UnknownOption { option, subcommand },
    })
}

/// `%G…`, also behind the modifiers `+`, `-` and space. `%%` is a plain percent sign.
fn asks_for_signature(format: &str) -> bool {
    format
        .replace("%%", "")
        .split('%')
        .skip(1)
        .any(|rest| rest.trim_start_matches(['+', '-', ' ']).starts_with('G'))
}

fn check_operand(operand: &str) -> Result<(), Refusal> {
    if operand.starts_with('-') {
        return Err(Refusal::LooksLikeOption(operand.to_owned()));
    }
    let path = without_pathspec_magic(operand);
    let has_drive = platform::HAS_WINDOWS_PATHS
        && path.as_bytes().get(1) == Some(&b':')
        && path.as_bytes()[0].is_ascii_alphabetic();
    // The colon finds the path in `HEAD:../x` too.
    let climbs = path.split(['/', '\\', ':']).any(|segment| segment == "..");
    if Path::new(path).has_root() || has_drive || climbs {
        return Err(Refusal::Outside(operand.to_owned()));
    }
    Ok(())
}

/// The path in `:(top)path`, `:/path`, `:!path` and the like.
pub fn without_pathspec_magic(operand: &str) -> &str {
    match operand.strip_prefix(':') {
        Some(long) if long.starts_with('(') => long.split_once(')').map_or(long, |(_, path)| path),
        Some(short) => {
            let path = short.trim_start_matches(['/', '!', '^']);
            path.strip_prefix(':').unwrap_or(path)
        }
        None => operand,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(command: &str) -> Result<String, String> {
        let args: Vec<String> = command.split(' ').map(str::to_owned).collect();
        Query::check(&args).map(|query| query.arguments.join(" ")).map_err(|refusal| refusal.to_string())
    }

    #[test]
    fn values_are_joined_to_their_options() {
        assert_eq!(check("log --grep --output=x -n 5").unwrap(), "--grep=--output=x -n5");
        assert_eq!(check("log -pS Order -3").unwrap(), "-p -SOrder -3");
        assert_eq!(check("log --grep -- --stat").unwrap(), "--grep=-- --stat");
        assert_eq!(check("blame -wL 1,5 a.ts").unwrap(), "-w -L1,5 a.ts");
        assert_eq!(check("shortlog -sne").unwrap(), "--default HEAD -s -n -e");
    }

    #[test]
    fn an_optional_value_never_takes_the_next_argument() {
        assert!(check("log --stat --output=x").unwrap_err().contains("\"--output\" is not allowed"));
        assert!(check("log -M -Ofile").unwrap_err().contains("\"-O\" is not allowed"));
    }

    #[test]
    fn an_empty_value_cannot_shift_the_arguments() {
        assert_eq!(check("log -S  --stat").unwrap_err(), "The option -S needs a value. Put one after it.");
    }

    #[test]
    fn only_a_real_signature_placeholder_is_refused() {
        for format in ["%G?", "%h%+GS", "%-GK", "%%%GG"] {
            assert!(check(&format!("log --format={format}")).is_err(), "{format}");
        }
        assert!(check("log --format=100%%Good%gd").is_ok());
    }

    #[test]
    fn ranges_and_colons_are_not_taken_for_escapes() {
        for command in
            ["log a..b", "log a...b", "log --grep=/api", "show a:file", "show :/fix", "diff -- :!a.lock"]
        {
            assert!(check(command).is_ok(), "{command}");
        }
        for command in [
            "diff a ../x",
            "diff -- /etc/x",
            "show HEAD:../x",
            "diff :(top)/x",
            "diff :/../x",
            "log a\\..\\b",
        ] {
            assert!(check(command).unwrap_err().contains("outside the project"), "{command}");
        }
    }
}
