//! Proposes triggers for a rule that is written in English, from the way it is put. It needs no model.

use memcore::text;

use crate::shell;
use crate::trigger::{Before, Trigger};

/// These are taken for commands even without backticks.
const PROGRAMS: [&str; 22] = [
    "npm",
    "npx",
    "yarn",
    "pnpm",
    "bun",
    "deno",
    "pip",
    "pip3",
    "poetry",
    "uv",
    "pytest",
    "cargo",
    "git",
    "gh",
    "docker",
    "docker-compose",
    "kubectl",
    "terraform",
    "gradle",
    "mvn",
    "dotnet",
    "sudo",
];
/// A command that has no backticks goes on through these, and through options.
const SUBCOMMANDS: [&str; 26] = [
    "install", "add", "run", "test", "build", "lint", "publish", "fmt", "clippy", "check", "update",
    "commit", "push", "pull", "merge", "rebase", "reset", "stash", "checkout", "pr", "create", "compose",
    "up", "apply", "delete", "ci",
];
const PROHIBITIONS: [&str; 7] = ["never", "not", "dont", "avoid", "no", "instead of", "rather than"];
const RUNNING: [&str; 7] = ["run", "running", "use", "using", "call", "execute", "pass"];
const EDITING: [&str; 8] = ["edit", "modify", "change", "touch", "write", "update", "edited", "modified"];
/// The words that name an occasion, and the command that it comes before.
const OCCASIONS: [(&[&str], &str); 3] = [
    (&["commit", "commits", "committing"], "git commit"),
    (&["push", "pushing"], "git push"),
    (&["pr", "prs", "pull request"], "gh pr create"),
];

/// A command or a path in a sentence.
struct Mention {
    text: String,
    /// The words of its clause that come before it.
    lead: String,
}

/// Lists the triggers that the text's sentences call for.
pub fn triggers_for(rule: &str) -> Vec<Trigger> {
    let mut triggers = Vec::new();
    for trigger in text::sentences(rule).flat_map(for_sentence).filter_map(|trigger| trigger.checked().ok()) {
        if !triggers.contains(&trigger) {
            triggers.push(trigger);
        }
    }
    triggers
}

fn for_sentence(sentence: &str) -> Vec<Trigger> {
    let (mentions, prose) = mentions(sentence);
    let (forbidden, wanted): (Vec<_>, Vec<_>) = mentions.iter().partition(|mention| mention.is_forbidden());
    let first = work_to_do_first(&wanted, &prose);
    if !first.is_empty() {
        return first;
    }
    let against = |mention: &&Mention| {
        if mention.is_edited() {
            return Some(Trigger::new(Before::Edit(mention.text.clone())));
        }
        // "Use `make test`, not `make`" cannot hold the one without the other.
        let is_also_wanted = wanted.iter().any(|other| other.text.starts_with(&format!("{} ", mention.text)));
        let is_about_running = has_any(&prose, &RUNNING) || mention.has_known_program();
        (mention.is_command() && is_about_running && !is_also_wanted).then(|| {
            let needed = wanted
                .iter()
                .filter(|other| other.text.starts_with('-') && has_any(&other.lead, &["without"]));
            let unless_has = needed.map(|option| option.text.clone()).collect();
            Trigger { unless_has, ..Trigger::new(Before::Command(mention.text.clone())) }
        })
    };
    let with_option = |mention: &&Mention| {
        let (start, option) = mention.text.rsplit_once(' ').filter(|(_, option)| option.starts_with("--"))?;
        let is_order = has_any(&mention.lead, &["always", "must", "only"]) && mention.is_command();
        is_order.then(|| Trigger {
            unless_has: vec![option.into()],
            ..Trigger::new(Before::Command(start.into()))
        })
    };
    forbidden.iter().filter_map(against).chain(wanted.iter().filter_map(with_option)).collect()
}

/// Reads "run `x` before a commit". Any one exception lets a call pass, so each thing to do gets its own trigger.
fn work_to_do_first(wanted: &[&Mention], prose: &str) -> Vec<Trigger> {
    let is_timed = has_any(prose, &["before", "every", "each", "without"]);
    let ends_turn = has_any(prose, &["after", "before"])
        && has_any(prose, &["editing", "edits", "changing", "changes", "finishing", "done"]);
    let before = match OCCASIONS.iter().find(|(words, _)| is_timed && has_any(prose, words)) {
        Some((_, command)) => Before::Command((*command).into()),
        None if ends_turn => Before::Finish("**".into()),
        None => return Vec::new(),
    };
    let (files, others): (Vec<&Mention>, Vec<&Mention>) =
        wanted.iter().partition(|mention| mention.is_edited());
    let commands = others.iter().filter(|mention| mention.is_command() && has_any(prose, &RUNNING));
    let changelog = (files.is_empty() && has_any(prose, &["changelog"])).then(|| "CHANGELOG*".into());
    let globs = files.iter().map(|file| file.text.clone()).chain(changelog);
    let bare = || Trigger::new(before.clone());
    let runs = commands.map(|command| Trigger { unless_ran: vec![command.text.clone()], ..bare() });
    runs.chain(globs.map(|glob| Trigger { unless_edited: vec![glob], ..bare() })).collect()
}

/// Returns what a sentence mentions, and its other words.
fn mentions(sentence: &str) -> (Vec<Mention>, String) {
    let (mut mentions, mut prose, mut lead) = (Vec::new(), String::new(), String::new());
    for (at, part) in sentence.split('`').enumerate() {
        if at % 2 == 1 {
            mentions.push(Mention { text: part.trim().into(), lead: lead.clone() });
            continue;
        }
        // In "never `a`, `b`, or `c`" the commas end no clause.
        if at > 0 && [",", ", or", ", and", ", nor"].contains(&part.trim()) {
            continue;
        }
        let mut words = part.split_whitespace().peekable();
        while let Some(mut word) = words.next() {
            let bare = |word: &str| word.trim_matches(|mark| ".,;:!()*\"".contains(mark)).to_owned();
            if PROGRAMS.contains(&bare(word).as_str()) {
                let mut command = bare(word);
                let goes_on = |next: &&str| {
                    next.starts_with('-') && next.len() > 1 || SUBCOMMANDS.contains(&bare(next).as_str())
                };
                while !word.ends_with([',', ';', ':'])
                    && let Some(next) = words.next_if(goes_on)
                {
                    (command, word) = (format!("{command} {}", bare(next)), next);
                }
                // A bare name before a noun is a description, as in "no git hooks".
                let is_noun = !command.contains(' ')
                    && bare(word) == word
                    && words.peek().is_some_and(|next| !text::is_stop_word(&bare(next)));
                mentions.extend((!is_noun).then(|| Mention { text: command, lead: lead.clone() }));
            } else if bare(word) == "force-push" {
                mentions.extend(
                    ["git push --force", "git push -f"]
                        .map(|text| Mention { text: text.into(), lead: lead.clone() }),
                );
            } else {
                prose.extend([word, " "]);
                lead.extend([word, " "]);
            }
            if word.ends_with([',', ';', ':', ')', '—', '–']) || ["-", "but", "because"].contains(&word) {
                lead.clear();
            }
        }
    }
    (mentions, prose)
}

impl Mention {
    /// "Do not forget `x`" and "never commit without `x`" ask for it.
    fn is_forbidden(&self) -> bool {
        has_any(&self.lead, &PROHIBITIONS)
            && !has_any(&self.lead, &["forget", "skip", "without", "unless", "if", "does", "did", "is"])
    }

    /// Tells whether it is a path that the clause speaks of editing.
    fn is_edited(&self) -> bool {
        !self.text.contains([' ', '('])
            && self.text.contains(['/', '.', '*'])
            && has_any(&self.lead, &EDITING)
    }

    fn has_known_program(&self) -> bool {
        PROGRAMS.contains(&self.text.split(' ').next().unwrap_or_default())
    }

    /// One word in backticks is more often a name in the code.
    fn is_command(&self) -> bool {
        let is_program =
            |name: &str| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
        let [command] = &shell::commands(&self.text)[..] else { return false };
        let is_code = self.text.contains([':', '=', '<', '{']) && !self.text.contains(" run ")
            || ["as", "import", "new", "export"].contains(&command.program());
        is_program(command.program()) && (self.has_known_program() || command.words.len() > 1 && !is_code)
    }
}

fn has_any(words: &str, wanted: &[&str]) -> bool {
    text::has_phrase(words, wanted.iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggested(rule: &str) -> String {
        triggers_for(rule).iter().map(Trigger::to_string).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn the_usual_ways_to_put_a_rule_give_a_trigger() {
        for (rule, trigger) in [
            ("Use pnpm, never npm install.", "--before 'npm install'"),
            ("Use pnpm instead of npm or yarn", "--before npm; --before yarn"),
            ("**Don't** run `go test ./...`; use `mise run test`.", "--before 'go test ./...'"),
            (
                "Never run `tox -p`, `npx vite`, or `sudo`.",
                "--before 'tox -p'; --before 'npx vite'; --before sudo",
            ),
            (
                "Do not use `cargo bench` without `--release`.",
                "--before 'cargo bench' --unless-has --release",
            ),
            (
                "Run `make a` and `make b` before pushing.",
                "--before 'git push' --unless-ran 'make a'; --before 'git push' --unless-ran 'make b'",
            ),
            ("Never force-push.", "--before 'git push --force'; --before 'git push -f'"),
            ("Never git push --force to main.", "--before 'git push --force'"),
            ("Do not edit `src/generated/` by hand.", "--before-edit src/generated/"),
            ("Run `make lint` before every commit.", "--before 'git commit' --unless-ran 'make lint'"),
            ("Never push without running `cargo test`.", "--before 'git push' --unless-ran 'cargo test'"),
            ("Update the changelog with each commit.", "--before 'git commit' --unless-edited 'CHANGELOG*'"),
            ("After changing code, run `make check`.", "--before-finish '**' --unless-ran 'make check'"),
            ("Always open them with `gh pr create --draft`.", "--before 'gh pr create' --unless-has --draft"),
        ] {
            assert_eq!(suggested(rule), trigger, "{rule}");
        }
    }

    #[test]
    fn facts_and_rules_about_code_give_none() {
        for rule in [
            "The site is built with `npm run build`.",
            "Never use `any` or `as unknown` in types.",
            "There are no git hooks here.",
            "Don't forget to run `make docs`.",
            "Use `make test`, not `make`.",
            "The build does not work with npm install alone.",
            "Commit messages are in English.",
        ] {
            assert_eq!(suggested(rule), "", "{rule}");
        }
    }
}
