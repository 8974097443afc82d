//! The command line's grammar.

pub mod help;

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand};

use crate::commands;

const EXAMPLES: &str = "\
Examples:
  shadowlens connect claude-code       Let that assistant use it
  shadowlens turns                     See what each prompt changed
  shadowlens revert \"last turn\"        Take one back
  shadowlens track                     Take snapshots with no assistant
  shadowlens log                       See them
  shadowlens restore \"10 minutes ago\"  Go back
  shadowlens ui                        Open the page";

/// The safety net and the map for people who let AI assistants edit their code.
///
/// With no command it serves MCP on stdin and stdout.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(flatten)]
    pub serving: Serving,
    /// Whether output has colour
    #[arg(
        long,
        global = true,
        value_enum,
        value_name = "WHEN",
        default_value = "auto",
        num_args = 0..=1,
        default_missing_value = "always",
        default_value_if("no_color", "true", "never"),
        help_heading = "Output"
    )]
    pub color: ColorChoice,
    #[arg(long, global = true, hide = true)]
    no_color: bool,
    /// Do not page long output
    #[arg(long, global = true, help_heading = "Output")]
    pub no_pager: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

/// Which tools there are, for the server and for `call`.
#[derive(Args, Clone)]
#[command(next_help_heading = "Options for the tools")]
pub struct Serving {
    /// Track the client's project on first use
    #[arg(long, global = true)]
    pub track: bool,
    /// The toolsets to offer [default: core]
    #[arg(long, global = true, value_name = "A,B", value_delimiter = ',')]
    pub toolsets: Option<Vec<String>>,
    /// Use this component's tools. A server reloads it when it changes
    #[arg(long, global = true, value_name = "FILE")]
    pub component: Option<PathBuf>,
    /// What the component may do [default: policy.toml in the state folder]
    #[arg(long, global = true, value_name = "FILE")]
    pub policy: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Add the server and its hooks to an assistant's configuration
    #[command(
        after_help = "Examples:\n  shadowlens connect cursor\n  shadowlens connect claude-desktop --toolsets core,inspect,git\n  shadowlens connect codex --print"
    )]
    Connect(commands::connect::Options),
    /// Start taking snapshots of a project, or take one over from ShadowGit
    #[command(after_help = "Examples:\n  shadowlens track\n  shadowlens track ~/code/shop")]
    Track(commands::tracking::Options),
    /// Stop taking snapshots of a project, and keep its history
    Untrack {
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
        /// Delete the history too. DIR may then be a history that `doctor` names
        #[arg(long)]
        delete: bool,
        /// Do not ask before deleting
        #[arg(long, short, requires = "delete")]
        yes: bool,
    },
    /// Open the page: the timeline, the Lens and the map
    #[command(after_help = "Example, on a machine with no browser:\n  shadowlens ui --no-open")]
    Ui(commands::ui::Options),
    /// Write a change's Lens as a pull-request description, or as one HTML file
    #[command(
        after_help = "Examples:\n  shadowlens lens --base main | gh pr create --body-file -\n  shadowlens lens --format html > lens.html"
    )]
    Lens(commands::lens::Options),
    /// Comment on lines for the assistant, and read its replies
    #[command(
        after_help = "Examples:\n  shadowlens comments add src/cart.ts:12-14 \"Round once, at the end\"\n  shadowlens comments list\n  shadowlens comments resolve 1"
    )]
    Comments(commands::comments::Options),
    /// List sessions and snapshots, newest first
    #[command(
        after_help = "Examples:\n  shadowlens log --since yesterday\n  shadowlens log src/cart.ts --stat\n  shadowlens log -S applyDiscount"
    )]
    Log(commands::browse::LogOptions),
    /// Show one snapshot, and what changed since the one before it
    #[command(
        after_help = "Examples:\n  shadowlens show 4f2a9c10 --stat\n  shadowlens show \"Add tax\" --whole"
    )]
    Show(commands::browse::ShowOptions),
    /// Show what changed between two snapshots, or since one
    #[command(
        after_help = "Examples:\n  shadowlens diff \"session start\"\n  shadowlens diff HEAD~3 HEAD --names"
    )]
    Diff(commands::browse::DiffOptions),
    /// List the prompts that changed files, newest first
    #[command(after_help = "Examples:\n  shadowlens turns\n  shadowlens show \"turn 2\"")]
    Turns(commands::turns::Options),
    /// Show which turn wrote each line of a file
    #[command(after_help = "Example:\n  shadowlens blame src/cart.ts")]
    Blame(commands::blame::Options),
    /// Save the files under a title, and see what the change broke
    #[command(after_help = "Example:\n  shadowlens checkpoint \"Before the refactor\"")]
    Checkpoint(commands::shortcuts::CheckpointOptions),
    /// Show the project's areas and how they depend on each other
    #[command(after_help = "Examples:\n  shadowlens map\n  shadowlens map billing")]
    Map(commands::shortcuts::MapOptions),
    /// Show what depends on a file or symbol
    #[command(after_help = "Examples:\n  shadowlens uses Cart.total\n  shadowlens uses src/cart.ts")]
    Uses(commands::shortcuts::UsesOptions),
    /// Take back one turn, checkpoint or session, and keep later work. Exits with 1 on a conflict
    #[command(
        after_help = "Examples:\n  shadowlens revert \"last turn\" --preview\n  shadowlens revert \"turn 7\" src/cart.ts"
    )]
    Revert(commands::revert::Options),
    /// Put files back as they were. The present state is saved first
    #[command(
        after_help = "Examples:\n  shadowlens restore \"10 minutes ago\" --preview\n  shadowlens restore HEAD~1 src/cart.ts\n  shadowlens restore NOTES.md"
    )]
    Restore(commands::restore::RestoreOptions),
    /// Take back the last restore or revert
    #[command(after_help = "Examples:\n  shadowlens undo --preview\n  shadowlens undo")]
    Undo(commands::restore::UndoOptions),
    /// Find the snapshot at which a command began to fail, in a scratch copy
    #[command(after_help = "Example:\n  shadowlens bisect -- npm test")]
    Bisect(commands::bisect::Options),
    /// Remove a file from the whole history, such as a leaked secret
    #[command(after_help = "Example:\n  shadowlens purge config/secrets.json")]
    Purge(commands::restore::PurgeOptions),
    /// Read, share and correct what assistants remember about a project
    #[command(
        after_help = "Examples:\n  shadowlens memory list retry --kind learning\n  shadowlens memory export memory.json"
    )]
    Memory(commands::memory::Options),
    /// Write a guide to the project in which claims cite file and line
    #[command(after_help = "Example:\n  shadowlens pack --out ../guide")]
    Pack(commands::pack::Options),
    /// Export the pages that assistants wrote about the project, or check that they are current
    #[command(after_help = "Examples:\n  shadowlens docs export docs/map\n  shadowlens docs check")]
    Docs(commands::docs::Options),
    /// Have a model on this machine answer a question about the project and its history
    #[command(
        after_help = "Example:\n  shadowlens ask \"What changed in billing yesterday?\" --model qwen3:4b"
    )]
    Ask(commands::ask::Options),
    /// Check the set-up, and say how to mend it
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Start the engine at login, or stop doing so
    #[command(subcommand)]
    Service(commands::service::Action),
    /// Show each project's last snapshot, session and error
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Save pending edits and stop the engine, until it is next needed
    Stop,
    /// Call a tool, as an assistant would
    #[command(
        disable_help_flag = true,
        after_help = "Examples:\n  shadowlens call get_history --help\n  shadowlens call git_command '{\"command\": \"log -3\"}'"
    )]
    Call(commands::call::Options),
    /// Check the rules in .shadowgit-rules. Exits with 1 if a link breaks one, and with 2 if it could not check
    #[command(
        after_help = "Examples:\n  shadowlens check\n  shadowlens check --suggest >> .shadowgit-rules\n  shadowlens check --strict --base origin/main --format sarif"
    )]
    Check(commands::check::Options),
    /// Print the test files that reach a change, one to a line
    #[command(
        after_help = "Examples:\n  shadowlens tests | xargs -r pytest\n  shadowlens tests --base origin/main | xargs -r npx vitest run"
    )]
    Tests(commands::tests::Options),
    /// Show what a component can reach. Exits with 1 if it needs more than the policy gives
    Audit(commands::audit::Options),
    /// Show what tool calls did, from the audit log
    AuditLog(commands::audit_log::Options),
    /// Print the script that completes commands in a shell
    #[command(after_help = "Example, for ~/.bashrc:\n  source <(shadowlens completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Record an event of an assistant. `connect` makes the assistant run it
    Hook(crate::hook::Options),
    /// Run the engine in this process. Other commands start it when they need it
    #[command(hide = true)]
    Engine,
    /// Hold the scratch folder of `bisect`, and remove it when standard input ends
    #[command(hide = true)]
    KeepScratch,
}
