//! The subcommands and options that a guest may give git.
//!
//! An option is listed only if it cannot run a program, write, or read a file that it names.
//! `--opt=` takes a value, joined or as the next argument. `--opt[=]` may have a joined value.

pub struct Subcommand {
    pub name: &'static str,
    options: &'static [&'static str],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    None,
    Required,
    Optional,
}

/// Choosing commits.
const WALK: &str = "-n= --max-count= --skip= --since= --after= --since-as-filter= --until= --before= --author= \
    --committer= --grep= --all-match --invert-grep -i --regexp-ignore-case --basic-regexp -E --extended-regexp -F \
    --fixed-strings -P --perl-regexp --remove-empty --merges --no-merges --min-parents= --max-parents= \
    --no-min-parents --no-max-parents --first-parent --exclude-first-parent-only --not --all --branches[=] --tags[=] \
    --remotes[=] --glob= --exclude= --reflog -g --walk-reflogs --grep-reflog= --ignore-missing --cherry-mark \
    --cherry-pick --cherry --left-only --right-only --left-right --boundary --simplify-by-decoration --show-pulls \
    --full-history --dense --sparse --simplify-merges --ancestry-path[=] --date-order --author-date-order \
    --topo-order --reverse --no-walk[=] --do-walk --max-age= --min-age=";

/// Printing commits.
const PRINT: &str = "--pretty[=] --format= --oneline --abbrev-commit --no-abbrev-commit --abbrev[=] --no-abbrev \
    --encoding= --expand-tabs[=] --no-expand-tabs --notes[=] --no-notes --no-show-signature --relative-date --date= \
    --parents --children --graph --no-graph --show-linear-break[=] --color[=] --no-color";

const LOG: &str = "--follow --decorate[=] --no-decorate --decorate-refs= --decorate-refs-exclude= --source \
    --mailmap --no-mailmap --use-mailmap --no-use-mailmap --full-diff --log-size -L= --root -m -c --cc --dd \
    --no-diff-merges --combined-all-paths -t -r -q --quiet";

/// Printing changes.
const CHANGES: &str = "-p -u --patch -s --no-patch -U[=] --unified[=] --raw --patch-with-raw --patch-with-stat \
    --output-indicator-new= --output-indicator-old= --output-indicator-context= --indent-heuristic \
    --no-indent-heuristic --minimal --patience --histogram --anchored= --diff-algorithm= --stat[=] --stat-width= \
    --stat-name-width= --stat-graph-width= --stat-count= --compact-summary --numstat --shortstat -X[=] --dirstat[=] \
    --cumulative --dirstat-by-file[=] --summary -z --name-only --name-status --color[=] --no-color --color-moved[=] \
    --no-color-moved --color-moved-ws= --word-diff[=] --word-diff-regex= --color-words[=] --no-renames --check \
    --ws-error-highlight= --full-index --binary --abbrev[=] --no-abbrev -B[=] --break-rewrites[=] -M[=] \
    --find-renames[=] -C[=] --find-copies[=] --find-copies-harder -D --irreversible-delete -l= --diff-filter= -S= \
    -G= --find-object= --pickaxe-all --pickaxe-regex --skip-to= --rotate-to= -R --relative[=] --no-relative -a \
    --text --ignore-cr-at-eol --ignore-space-at-eol -b --ignore-space-change -w --ignore-all-space \
    --ignore-blank-lines -I= --ignore-matching-lines= --inter-hunk-context= -W --function-context --exit-code \
    --no-ext-diff --no-textconv --src-prefix= --dst-prefix= --no-prefix --default-prefix --line-prefix=";

pub static SUBCOMMANDS: [Subcommand; 13] = [
    Subcommand { name: "log", options: &[WALK, PRINT, LOG, CHANGES] },
    Subcommand { name: "show", options: &[WALK, PRINT, LOG, CHANGES] },
    Subcommand { name: "diff", options: &[CHANGES, "--cached --staged --merge-base --quiet -r"] },
    Subcommand {
        name: "status",
        options: &[
            "-s --short -b --branch --no-branch --show-stash --porcelain[=] --long -v --verbose -u[=] \
            --untracked-files[=] --ignored[=] -z --column[=] --no-column --ahead-behind --no-ahead-behind --renames \
            --no-renames -M[=] --find-renames[=]",
        ],
    },
    Subcommand {
        name: "blame",
        options: &[
            "-L= -b --root --show-stats -l -t --reverse --first-parent -p --porcelain --line-porcelain \
            --incremental --encoding= --date= --no-progress -M[=] -C[=] --ignore-rev= --color-lines --color-by-age -c \
            --score-debug -f --show-name -n --show-number -s -e --show-email -w --abbrev[=] --minimal --since= \
            --after= --no-textconv",
        ],
    },
    Subcommand {
        name: "shortlog",
        options: &[
            "-n --numbered -s --summary -e --email -c --committer -w[=] --group= --format= --pretty[=] --date=",
            WALK,
        ],
    },
    Subcommand {
        name: "rev-list",
        options: &[
            WALK,
            PRINT,
            "--count --header --timestamp --no-commit-header --commit-header --objects \
            --no-object-names --object-names --disk-usage[=] --filter= --no-filter --quiet --bisect",
        ],
    },
    Subcommand {
        name: "rev-parse",
        options: &[
            "--verify -q --quiet --short[=] --abbrev-ref[=] --symbolic --symbolic-full-name --not --all \
            --branches[=] --tags[=] --remotes[=] --glob= --exclude= --revs-only --no-revs --since= --after= --until= \
            --before= --show-toplevel --show-prefix --show-cdup --show-object-format[=] --is-inside-work-tree \
            --is-inside-git-dir --is-bare-repository --is-shallow-repository",
        ],
    },
    Subcommand {
        name: "ls-files",
        options: &[
            "-c --cached -d --deleted -m --modified -o --others -i --ignored -s --stage -u --unmerged -k \
            --killed --directory --no-empty-directory -z --deduplicate -x= --exclude= --exclude-standard \
            --error-unmatch --with-tree= -t -v --full-name --abbrev[=] --eol --format=",
        ],
    },
    Subcommand {
        name: "ls-tree",
        options: &["-d -r -t -l --long -z --name-only --name-status --object-only --abbrev[=] --full-name \
            --full-tree --format="],
    },
    Subcommand {
        name: "cat-file",
        options: &["-t -s -e -p --batch-check[=] --batch-all-objects --unordered"],
    },
    Subcommand {
        name: "describe",
        options: &[
            "--all --tags --contains --abbrev[=] --candidates= --exact-match --long --match= --exclude= \
            --always --first-parent",
        ],
    },
    Subcommand {
        name: "show-branch",
        options: &["-a --all -r --remotes --current --topo-order --date-order --sparse --more[=] --list \
            --merge-base --independent --no-name --sha1-name --topics -g[=] --reflog[=] --color[=] --no-color"],
    },
];

impl Subcommand {
    pub fn find(name: &str) -> Option<&'static Self> {
        SUBCOMMANDS.iter().find(|subcommand| subcommand.name == name)
    }

    /// Each option's name and what it takes. Where a name comes twice, the first counts.
    pub fn options(&self) -> impl Iterator<Item = (&'static str, Value)> {
        self.options.iter().flat_map(|group| group.split_ascii_whitespace()).map(|entry| {
            match (entry.strip_suffix("[=]"), entry.strip_suffix('=')) {
                (Some(name), _) => (name, Value::Optional),
                (_, Some(name)) => (name, Value::Required),
                _ => (entry, Value::None),
            }
        })
    }

    /// Whether `-5` means five commits.
    pub fn takes_a_count(&self) -> bool {
        self.options.contains(&WALK)
    }
}
