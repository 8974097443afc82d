//! The `shadowlens` binary: the MCP server, the command line, and the engine's process.

mod cli;
mod commands;
mod embedded;
mod first_use;
mod hook;
mod judge;
mod logging;
mod markup;
mod mcp;
mod output;
mod page;
mod progress;
mod swap;
mod tools;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, FromArgMatches};
use cli::{Cli, Command};
use shadowlens_home::Home;

/// Calls mostly wait for git or the engine, so more threads would only cost memory.
const WORKER_THREADS: usize = 2;

fn main() -> ExitCode {
    if hook::is_asked() {
        hook::run();
        return ExitCode::SUCCESS;
    }
    let parsed = Cli::command().try_get_matches().and_then(|given| {
        let is_paged = given.subcommand_name().is_some_and(|name| cli::help::PAGED.contains(&name));
        Ok((Cli::from_arg_matches(&given)?, is_paged))
    });
    let (cli, is_paged) = match parsed {
        Ok(parsed) => parsed,
        Err(usage) if usage.use_stderr() && hook::follows_flags() => {
            hook::log(&usage);
            return ExitCode::SUCCESS;
        }
        Err(usage) => cli::help::exit_with(usage),
    };
    if let Some(Command::Hook(options)) = cli.command {
        hook::run_parsed(options, cli.serving);
        return ExitCode::SUCCESS;
    }
    output::choose_colour(cli.color);
    if !cli.no_pager && is_paged {
        output::pager::want();
    }
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(WORKER_THREADS).enable_all().build();
    let outcome = runtime.map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome = runtime.block_on(run(cli));
        runtime.block_on(shadowlens_sandbox::writes_have_ended());
        // Dropping unfinished calls kills their git processes. A blocked read of stdin is not waited for.
        runtime.shutdown_timeout(Duration::from_millis(100));
        outcome
    });
    output::pager::finish();
    outcome.unwrap_or_else(|error| {
        output::complain(&error);
        ExitCode::FAILURE
    })
}

async fn run(Cli { serving, command, .. }: Cli) -> anyhow::Result<ExitCode> {
    let home = Home::locate()?;
    if matches!(command, Some(Command::Engine)) {
        logging::to_engine_log(&home)
    } else {
        logging::to_stderr()
    }
    match command {
        None if std::io::stdin().is_terminal() => cli::help::grammar().print_help()?,
        None => mcp::serve(home, &serving).await?,
        Some(Command::Track(options)) => commands::tracking::track(home, &options).await?,
        Some(Command::Untrack { folder, delete: false, .. }) => {
            commands::tracking::untrack(home, &folder).await?
        }
        Some(Command::Untrack { folder, yes, .. }) => commands::tracking::delete(home, &folder, yes).await?,
        Some(Command::Log(options)) => commands::browse::log(home, options).await?,
        Some(Command::Show(options)) => commands::browse::show(home, options).await?,
        Some(Command::Diff(options)) => commands::browse::diff(home, options).await?,
        Some(Command::Restore(options)) => commands::restore::restore(home, options).await?,
        Some(Command::Turns(options)) => commands::turns::turns(home, options).await?,
        Some(Command::Blame(options)) => commands::blame::blame(home, options).await?,
        Some(Command::Revert(options)) => return commands::revert::revert(home, &serving, options).await,
        Some(Command::Hook(_)) => {}
        Some(Command::Undo(options)) => commands::restore::undo(home, options).await?,
        Some(Command::Purge(options)) => commands::restore::purge(home, options).await?,
        Some(Command::Bisect(options)) => commands::bisect::bisect(home, options).await?,
        Some(Command::KeepScratch) => commands::scratch::keep()?,
        Some(Command::Service(action)) => commands::service::service(home, action).await?,
        Some(Command::Ui(options)) => commands::ui::ui(home, serving, options).await?,
        Some(Command::Lens(options)) => commands::lens::lens(home, &serving, &options).await?,
        Some(Command::Comments(options)) => commands::comments::comments(home, options).await?,
        Some(Command::Memory(options)) => commands::memory::memory(home, options).await?,
        Some(Command::Pack(options)) => commands::pack::pack(home, serving, options).await?,
        Some(Command::Connect(options)) => commands::connect::connect(home, &serving, options).await?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "shadowlens", &mut script);
            output::say(String::from_utf8(script)?)?
        }
        Some(Command::Docs(options)) => return commands::docs::docs(home, serving, options).await,
        Some(Command::Ask(options)) => return commands::ask::ask(home, serving, options).await,
        Some(Command::Doctor { json }) => return commands::doctor::doctor(home, &serving, json).await,
        Some(Command::Status { json }) => commands::status::status(home, json).await?,
        Some(Command::Stop) => commands::tracking::stop(home).await?,
        Some(Command::Call(options)) => commands::call::call(home, &serving, options).await?,
        Some(Command::Checkpoint(options)) => {
            return commands::shortcuts::checkpoint(home, &serving, options).await;
        }
        Some(Command::Map(options)) => return commands::shortcuts::map(home, &serving, options).await,
        Some(Command::Uses(options)) => return commands::shortcuts::uses(home, &serving, options).await,
        Some(Command::Audit(options)) => return commands::audit::audit(home, &serving, &options).await,
        Some(Command::Check(options)) => return Ok(commands::check::check(home, &serving, &options).await),
        Some(Command::Tests(options)) => commands::tests::tests(home, &serving, &options).await?,
        Some(Command::AuditLog(options)) => commands::audit_log::show(&home, &options)?,
        Some(Command::Engine) => shadowlens_engine::run(home).await?,
    }
    Ok(ExitCode::SUCCESS)
}
