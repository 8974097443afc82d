//! The words for a broken use and for a fault.

use shadowlens_api::breaks::{BrokenUse, Cause, Doubt, Fault, Misfit, Problem, ProblemKind};
use shadowlens_api::lens::{Break, Change};

use crate::text::{count, cut, name, one_line, quoted};

const MESSAGE_CHARS: usize = 200;

pub fn of_use(found: &Break, used: &BrokenUse) -> String {
    let symbol = name(&found.symbol.name);
    let reason = match &used.misfit {
        Misfit::Unbound => format!("{symbol} {}", fate(found)),
        Misfit::NoModule { specifier } => match &found.now {
            Some(now) => format!(
                "{} leads to no file; what it brought is now in {}",
                quoted(specifier),
                name(&now.file)
            ),
            None => format!("{} leads to no file", quoted(specifier)),
        },
        Misfit::Private => format!("{symbol} is now private"),
        Misfit::MissingArgument { parameter } => {
            format!("{symbol} needs an argument for {}", name(parameter))
        }
        Misfit::ExtraArguments { given, most } => {
            format!("{symbol} takes at most {}, and is given {given}", count(u64::from(*most), "argument"))
        }
        Misfit::UnknownKeyword { keyword } => format!("{symbol} takes no keyword {}", name(keyword)),
        Misfit::GivenTwice { parameter } => format!("{symbol} is given {} twice", name(parameter)),
        Misfit::Redeclared => format!("{symbol} has a new signature"),
        Misfit::NowMethod => format!("{symbol} is now a method, and this reads it without a call"),
        Misfit::NowProperty => format!("{symbol} is now a property, and this calls it"),
        Misfit::Mismatched { implementer, interface, member } => format!(
            "{} of {} does not take the parameters that {} declares",
            name(member),
            name(implementer),
            name(interface)
        ),
        Misfit::Stranded => format!("this overrides {symbol}, which {}", fate(found)),
        Misfit::Unimplemented { implementer, interface, member } => {
            format!("{} lacks {}, which {} asks for", name(implementer), name(member), name(interface))
        }
    };
    match used.doubt {
        None => reason,
        Some(Doubt::Guarded) => format!("{reason}, though the code may expect that"),
        Some(Doubt::Unseen) => format!("{reason}, unless code that the map cannot follow makes up for it"),
        Some(Doubt::OnlyMentioned) => format!("{reason}, and this text still names it"),
        Some(Doubt::UnknownType) => format!("possibly {symbol}, on a value of unknown type"),
        Some(Doubt::Tolerated) if matches!(used.misfit, Misfit::Stranded | Misfit::NowMethod) => {
            format!("{reason}, though it still runs")
        }
        Some(Doubt::Tolerated) => format!("{reason}, though the call still runs"),
        Some(Doubt::NeedsCompiler) => format!("{reason}; only a compiler can tell whether this still fits"),
    }
}

fn fate(found: &Break) -> String {
    let home = name(&found.symbol.file);
    match (found.change, &found.now) {
        (Change::Renamed, Some(now)) => format!("was renamed to {} in {}", name(&now.name), name(&now.file)),
        (Change::Moved, Some(now)) => format!("moved to {}", name(&now.file)),
        (Change::Unexported, _) => format!("of {home} is no longer exported"),
        _ => format!("was removed from {home}"),
    }
}

pub fn problem(Fault { file, line, cause }: Fault) -> Problem {
    let (kind, text) = match cause {
        Cause::Syntax { message } => (
            ProblemKind::Syntax,
            format!("the file does not parse: {}", cut(&one_line(&message), MESSAGE_CHARS)),
        ),
        Cause::UnmatchedBracket { bracket } => {
            (ProblemKind::Syntax, format!("the file does not parse: this `{bracket}` has no partner"))
        }
        Cause::NoModule { specifier } => {
            (ProblemKind::Import, format!("the import of {} leads to no file", quoted(&specifier)))
        }
        Cause::NoEntryPoint { entry, source } => (
            ProblemKind::Import,
            format!("the entry point {} has lost its source, {}", quoted(&entry), name(&source)),
        ),
        Cause::NoName { name: wanted, module } => {
            (ProblemKind::Name, format!("{} has no {} to import", name(&module), name(&wanted)))
        }
    };
    Problem { kind, file, line, text }
}
