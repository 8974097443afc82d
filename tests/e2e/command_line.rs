//! Help, colour, the pager, and the commands that stand for a tool.

use serde_json::json;

use crate::support::{Project, World, pluck};

fn shop() -> (World, Project) {
    let mut world = World::new();
    let files = [
        ("src/tax.py", "def tax():\n    return 1\n"),
        ("src/cart.py", "from .tax import tax\n\ndef total():\n    return tax()\n"),
    ];
    let project = world.tracked("shop", &files);
    world.cwd = project.root.clone();
    (world, project)
}

#[test]
fn help_groups_the_commands_and_hides_flags_that_do_nothing() {
    let (world, _project) = shop();
    insta::assert_snapshot!(world.run(&["-h"]).ok(), @r#"
    The safety net and the map for people who let AI assistants edit their code

    Usage: shadowlens [OPTIONS] [COMMAND]

    Set up:
      connect      Add the server and its hooks to an assistant's configuration
      track        Start taking snapshots of a project, or take one over from ShadowGit
      untrack      Stop taking snapshots of a project, and keep its history
      doctor       Check the set-up, and say how to mend it
      status       Show each project's last snapshot, session and error

    See what changed:
      turns        List the prompts that changed files, newest first
      log          List sessions and snapshots, newest first
      show         Show one snapshot, and what changed since the one before it
      diff         Show what changed between two snapshots, or since one
      blame        Show which turn wrote each line of a file
      ui           Open the page: the timeline, the Lens and the map

    Save and go back:
      checkpoint   Save the files under a title, and see what the change broke
      revert       Take back one turn, checkpoint or session, and keep later work
      restore      Put files back as they were
      undo         Take back the last restore or revert
      bisect       Find the snapshot at which a command began to fail, in a scratch copy
      purge        Remove a file from the whole history, such as a leaked secret

    Review a change:
      lens         Write a change's Lens as a pull-request description, or as one HTML file
      comments     Comment on lines for the assistant, and read its replies
      check        Check the rules in .shadowgit-rules
      tests        Print the test files that reach a change, one to a line

    Understand the code:
      map          Show the project's areas and how they depend on each other
      uses         Show what depends on a file or symbol
      ask          Have a model on this machine answer a question about the project and its history
      docs         Export the pages that assistants wrote about the project, or check that they are current
      pack         Write a guide to the project in which claims cite file and line
      memory       Read, share and correct what assistants remember about a project

    Look after the tools and the engine:
      call         Call a tool, as an assistant would
      audit        Show what a component can reach
      audit-log    Show what tool calls did, from the audit log
      hook         Record an event of an assistant
      service      Start the engine at login, or stop doing so
      stop         Save pending edits and stop the engine, until it is next needed
      completions  Print the script that completes commands in a shell

    Options:
          --track             Track the client's project on first use
          --toolsets <A,B>    The toolsets to offer [default: core]
          --component <FILE>  Use this component's tools. A server reloads it when it changes
          --policy <FILE>     What the component may do [default: policy.toml in the state folder]
          --color [<WHEN>]    Whether output has colour [default: auto] [possible values: auto, always, never]
          --no-pager          Do not page long output
      -h, --help              Print help (see more with '--help')
      -V, --version           Print version

    Examples:
      shadowlens connect claude-code       Let that assistant use it
      shadowlens turns                     See what each prompt changed
      shadowlens revert "last turn"        Take one back
      shadowlens track                     Take snapshots with no assistant
      shadowlens log                       See them
      shadowlens restore "10 minutes ago"  Go back
      shadowlens ui                        Open the page
    "#);
    let shown = |command: &str| {
        let help = world.run(&[command, "--help"]).ok();
        Vec::from_iter(
            ["--track", "--toolsets", "--component", "--policy"]
                .into_iter()
                .filter(|flag| help.contains(flag)),
        )
    };
    assert_eq!(shown("log"), [""; 0]);
    assert_eq!(shown("check"), ["--component", "--policy"]);
    assert_eq!(shown("call").len(), 4);
    world.run(&["log", "--track", "--toolsets", "core"]).ok();
}

#[test]
fn help_for_a_tool_gives_its_arguments() {
    let world = World::new();
    insta::assert_snapshot!(world.run(&["call", "get_code_context", "--help"]).ok(), @r#"
    Call before you edit. For 1 to 20 files or symbols: where each sits, what it uses, what depends on it, how far a change can reach, and which architecture rules hold there. Names are resolved through imports, so it is more exact than a text search.

    Usage: shadowlens call get_code_context [JSON] [--json]

    Keys of the JSON object:
      files ([string, …])  Paths from the project's root.
      symbols ([{"name", "file"}, …])  Write a method as Type.method. Add `file` if the name is not unique.
      limit (integer)  Items per list. Lifts the size cap.
      offset (integer)  Items to skip in each list.
      repo (string)  Project name or root path. Default: the current project.
    "#);
    assert_eq!(world.run(&["call", "brief", "--help"]).error(), world.run(&["call", "brief"]).error());
}

#[test]
fn a_plain_command_answers_as_its_tool_does_from_any_folder() {
    let (mut world, project) = shop();
    let by_tool = |tool: &str, arguments: serde_json::Value| {
        let answer = world.run(&["call", tool, &arguments.to_string()]).ok();
        format!("{}\n", answer.trim_end().split("\n\nNext: ").next().unwrap())
    };
    let of_both = by_tool("get_code_context", json!({ "files": ["src/tax.py"], "symbols": ["total"] }));
    let map = by_tool("get_map", json!({}));
    world.cwd = project.root.join("src");
    assert_eq!(world.run(&["uses", "tax.py", "total"]).ok(), of_both);
    world.cwd = world.home.clone();
    assert_eq!(world.run(&["uses", "-C", "shop", "src/tax.py", "total"]).ok(), of_both);
    assert_eq!(world.run(&["map", "-C", "shop"]).ok(), map);
    project.write("a.txt", "a\n");
    assert_eq!(world.run(&["checkpoint", "Lost"]).code, 1);

    world.cwd = project.root.clone();
    world.run(&["checkpoint", "Add a", "-m", "Why not"]).ok();
    let shown = world.run(&["show", "Add a", "--json"]).json();
    assert_eq!([&shown["snapshot"]["title"], &shown["snapshot"]["message"]], ["Add a", "Why not"]);
    assert_eq!(pluck(&shown["diff"]["files"]["items"], "/path"), json!(["a.txt"]));
    assert_eq!(world.run(&["diff", "HEAD~1", "HEAD", "--json"]).json()["files"], shown["diff"]["files"]);
}

#[test]
fn a_person_gets_no_hint_for_an_assistant_after_a_gap_either() {
    let (world, project) = shop();
    project.write("src/cut.py", "def cut(:\n");
    let answer = world.run(&["uses", "tax"]).ok();
    assert_eq!(answer.lines().last(), Some("Read in part, for syntax errors: src/cut.py"));
}

#[test]
fn doctor_check_and_lens_print_json() {
    let (world, project) = shop();
    project.write(".shadowgit-rules", "src/tax.py never depends on src/cart.py\n");
    assert_eq!(world.run(&["check", "--json"]).json(), world.run(&["check", "--format", "json"]).json());
    assert_eq!(
        world.run(&["lens", "--json"]).json()["lens"]["steps"][0]["files"],
        json!([".shadowgit-rules"])
    );
    let first = &world.run(&["doctor", "--json"]).json()["checks"][0];
    assert_eq!((&first["part"], &first["ok"]), (&json!("git"), &json!(true)));
}

#[test]
fn a_terminal_gets_colour_and_the_pager_unless_they_are_turned_off() {
    let (mut world, project) = shop();
    project.write("a.txt", "a\n");
    world.set_env("PAGER", "cat | sed s/^/paged:/");
    let on_terminal = |flags: &str| {
        let ours = world.command(&[]);
        let line = format!("'{}' diff --names {flags}", ours.get_program().display());
        let mut terminal = world.program("script", &["-qec", &line, "/dev/null"]);
        String::from_utf8(terminal.output().unwrap().stdout).unwrap().replace('\r', "")
    };
    let coloured = "\x1b[32m  added    \x1b[0m\x1b[0ma.txt\x1b[0m\x1b[2m\x1b[0m\n";
    assert_eq!(on_terminal(""), format!("paged:{coloured}"));
    std::fs::write(world.home.join(".gitconfig"), "[core]\n\tpager = sed s/^/own:/\n").unwrap();
    assert_eq!(on_terminal(""), format!("own:{coloured}"));
    assert_eq!(on_terminal("--no-pager --color never"), "  added    a.txt\n");
    assert_eq!(world.run(&["diff", "--names"]).ok(), "  added    a.txt\n");
    assert_eq!(world.run(&["diff", "--names", "--color=always"]).ok(), coloured);
}

#[test]
fn a_name_that_is_not_found_is_a_failure_and_a_path_is_told_from_a_moment() {
    let (world, project) = shop();
    for line in [["uses", "taxx"], ["uses", "src/none.py"], ["uses", "src/"], ["map", "nowhere"]] {
        assert_eq!(world.run(&line).code, 1, "{line:?}");
    }
    project.write("src/tax.py", "def tax():\n    return 2\n");
    project.write("a.txt", "a\n");
    for line in [&["diff", "--names", "a.txt"][..], &["diff", "HEAD", "a.txt", "--names", "--no-color"]] {
        assert_eq!(world.run(line).ok(), "  added    a.txt\n");
    }
    assert_eq!(world.run(&["diff", "--color"]).ok(), world.run(&["diff", "--color", "always"]).ok());
}
