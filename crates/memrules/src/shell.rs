//! Finds the commands that a shell line would run. Quoted text, comments and here-documents are not commands.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound};
use brush_parser::word::{self, WordPiece, WordPieceWithSource};
use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str, unquote_str};

use crate::here_documents;

/// The parser recurses and backtracks, so a line that is nested deeper is left alone.
const MAX_NESTING: usize = 6;
const MAX_SUBSTITUTIONS: usize = 100;
/// Programs that run the rest of their line, if no option comes first.
const WRAPPERS: [&str; 7] = ["command", "env", "exec", "nice", "nohup", "sudo", "timeout"];

/// A simple command, without its quotes and redirections.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Command {
    /// The `NAME=value` words in front.
    pub variables: Vec<String>,
    /// The program and its arguments. There is at least one word.
    pub words: Vec<String>,
    /// Whether it reads another command's output.
    pub is_filter: bool,
    /// The full path that an earlier `cd` in the line has gone to or below, if any.
    pub directory: Option<String>,
}

/// Lists the commands in the order in which they start. A line that cannot be parsed has none.
pub(crate) fn commands(line: &str) -> Vec<Command> {
    let (line, here_documents) = here_documents::split(line);
    let mut finder = Finder { here_documents, ..Finder::default() };
    finder.line(&line);
    finder.found
}

/// Returns a program's name without its folder, and without the ending that it has on Windows.
pub(crate) fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// Follows a `cd` with this argument, for `Command::directory`.
pub(crate) fn change_directory(directory: &mut Option<String>, argument: Option<&String>) {
    match argument {
        Some(path) if std::path::Path::new(path).has_root() => *directory = Some(path.clone()),
        Some(path) if !path.starts_with(['-', '~', '$', '.']) => {}
        _ => *directory = None,
    }
}

impl Command {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| program_name(word))
    }

    /// Tells whether it starts with these words, as it stands or after a wrapper such as `sudo`.
    pub fn starts_with(&self, start: &[String]) -> bool {
        let Some((program, wanted)) = start.split_first() else { return false };
        std::iter::successors(Some(self.words.as_slice()), |words| unwrapped(words)).any(|words| {
            let Some((own, arguments)) = words.split_first() else { return false };
            let own = program_name(own);
            own == program_name(program)
                && (arguments.starts_with(wanted)
                    || own == "git" && subcommand_of_git(arguments).starts_with(wanted))
        })
    }

    /// Returns the variables and the words, with spaces between.
    pub fn text(&self) -> String {
        [self.variables.as_slice(), &self.words].concat().join(" ")
    }

    /// Lists the words without free text, such as a commit's message.
    pub fn plain_words(&self) -> impl Iterator<Item = &str> + Clone {
        self.words.iter().map(String::as_str).filter(|word| !word.contains(char::is_whitespace))
    }
}

fn unwrapped(words: &[String]) -> Option<&[String]> {
    let (wrapper, rest) = words.split_first()?;
    let is_setting =
        |word: &String| word.contains('=') || word.starts_with(|first: char| first.is_ascii_digit());
    let start = rest.iter().position(|word| !is_setting(word));
    Some(&rest[start.filter(|_| WRAPPERS.contains(&program_name(wrapper)))?..])
}

/// Skips the options that only say where and how git runs, as in `git -C web push`.
fn subcommand_of_git(arguments: &[String]) -> &[String] {
    match arguments {
        [option, _, rest @ ..] if option == "-C" || option == "-c" => subcommand_of_git(rest),
        [option, rest @ ..] if option == "--no-pager" => subcommand_of_git(rest),
        _ => arguments,
    }
}

#[derive(Default)]
struct Finder {
    options: ParserOptions,
    here_documents: String,
    depth: usize,
    directory: Option<String>,
    found: Vec<Command>,
}

impl Finder {
    fn line(&mut self, line: &str) {
        let substitutions =
            line.matches("$(").count() + line.matches("${").count() + line.matches("$[").count();
        if self.depth == MAX_NESTING || substitutions > MAX_SUBSTITUTIONS {
            return;
        }
        let Ok(tokens) = uncached_tokenize_str(line, &self.options.tokenizer_options()) else { return };
        // The parser panics if such a number is to be a file descriptor.
        let is_huge =
            |word: &str| word.bytes().all(|byte| byte.is_ascii_digit()) && word.parse::<i32>().is_err();
        let redirects_huge = |pair: &[Token]| {
            is_huge(pair[0].to_str())
                && pair[1].to_str().starts_with(['<', '>'])
                && pair[0].location().end.index == pair[1].location().start.index
        };
        if nesting(tokens.iter().map(Token::to_str)) > MAX_NESTING || tokens.windows(2).any(redirects_huge) {
            return;
        }
        let Ok(program) = parse_tokens(&tokens, &self.options) else { return };
        self.depth += 1;
        self.in_subshell(&program.complete_commands);
        self.depth -= 1;
    }

    fn in_subshell<'a>(&mut self, lists: impl IntoIterator<Item = &'a ast::CompoundList>) {
        let directory = self.directory.clone();
        lists.into_iter().for_each(|list| self.list(list));
        self.directory = directory;
    }

    fn list(&mut self, list: &ast::CompoundList) {
        for (_, pipeline) in list.0.iter().flat_map(|item| item.0.iter()) {
            pipeline.seq.iter().enumerate().for_each(|(at, command)| self.command(command, at > 0));
        }
    }

    fn command(&mut self, command: &ast::Command, is_filter: bool) {
        match command {
            ast::Command::Simple(simple) => self.simple(simple, is_filter),
            ast::Command::Compound(compound, _) => self.compound(compound),
            // Defining a function runs nothing.
            ast::Command::Function(_) | ast::Command::ExtendedTest(..) => {}
        }
    }

    fn compound(&mut self, compound: &Compound) {
        let lists: Vec<&ast::CompoundList> = match compound {
            Compound::BraceGroup(group) => vec![&group.list],
            Compound::Subshell(subshell) => return self.in_subshell([&subshell.list]),
            Compound::ForClause(clause) => {
                clause.values.iter().flatten().for_each(|value| self.substitutions(&value.value));
                vec![&clause.body.list]
            }
            Compound::ArithmeticForClause(clause) => vec![&clause.body.list],
            Compound::WhileClause(clause) | Compound::UntilClause(clause) => vec![&clause.0, &clause.1.list],
            Compound::CaseClause(clause) => {
                clause.cases.iter().filter_map(|case| case.cmd.as_ref()).collect()
            }
            Compound::IfClause(clause) => {
                let others = clause.elses.iter().flatten();
                let others = others.flat_map(|other| other.condition.iter().chain([&other.body]));
                [&clause.condition, &clause.then].into_iter().chain(others).collect()
            }
            Compound::Coprocess(coprocess) => return self.command(&coprocess.body, false),
            Compound::Arithmetic(_) => return,
        };
        lists.into_iter().for_each(|list| self.list(list));
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, is_filter: bool) {
        let variables = self.words(simple.prefix.iter().flat_map(|prefix| &prefix.0));
        let mut words = Vec::from_iter(simple.word_or_name.iter().map(|program| self.word(program)));
        words.extend(self.words(simple.suffix.iter().flat_map(|suffix| &suffix.0)));
        if let [program, rest @ ..] = &words[..] {
            let directory = self.directory.clone();
            if program == "cd" {
                change_directory(&mut self.directory, rest.first());
            }
            self.found.push(Command { variables, words, is_filter, directory });
        }
    }

    fn words<'a>(&mut self, items: impl Iterator<Item = &'a Item>) -> Vec<String> {
        let mut words = Vec::new();
        for item in items {
            match item {
                Item::Word(word) | Item::AssignmentWord(_, word) => words.push(self.word(word)),
                Item::ProcessSubstitution(_, subshell) => self.in_subshell([&subshell.list]),
                Item::IoRedirect(_) => {}
            }
        }
        words
    }

    fn word(&mut self, word: &ast::Word) -> String {
        self.substitutions(&word.value);
        // A commit's message is often given as `"$(cat <<EOF …)"`.
        let has_document = word.value.contains(here_documents::MARK);
        unquote_str(&word.value) + if has_document { &self.here_documents } else { "" }
    }

    fn substitutions(&mut self, word: &str) {
        let brackets =
            word.split_inclusive(['(', ')', '{', '}']).filter_map(|part| part.get(part.len() - 1..));
        if (word.contains("$(") || word.contains('`')) && nesting(brackets) <= MAX_NESTING {
            // It also panics on `~` with a huge number.
            self.pieces(&word::parse(&word.replace('~', "_"), &self.options).unwrap_or_default());
        }
    }

    fn pieces(&mut self, pieces: &[WordPieceWithSource]) {
        for WordPieceWithSource { piece, .. } in pieces {
            match piece {
                WordPiece::CommandSubstitution(line) | WordPiece::BackquotedCommandSubstitution(line) => {
                    self.line(line);
                }
                WordPiece::DoubleQuotedSequence(inner) => self.pieces(inner),
                _ => {}
            }
        }
    }
}

/// Returns how deep the groups and blocks are nested.
fn nesting<'a>(tokens: impl Iterator<Item = &'a str>) -> usize {
    let depths = tokens.scan(0_usize, |depth, token| {
        match token {
            "(" | "{" | "if" | "do" | "case" => *depth += 1,
            ")" | "}" | "fi" | "done" | "esac" => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn runs(line: &str, start: &str) -> bool {
        let start: Vec<String> = start.split(' ').map(Into::into).collect();
        commands(line).iter().any(|command| command.starts_with(&start))
    }

    #[test]
    fn a_command_is_found_wherever_the_shell_would_run_it() {
        for line in [
            "npm install",
            "cd web && CI=1 /usr/bin/npm install --save left-pad 2>&1 | tail -3",
            "ls\nnpm   \"install\"",
            "npm \\\n  install",
            "(cd web; npm install) || true",
            "if [ -f a ]; then true; elif true; then npm install; fi",
            "for d in a b; do npm install; done",
            "case $x in a) npm install ;; esac",
            "echo \"$(npm install)\"",
            "out=`npm install`",
            "diff <(npm install) log",
            "sudo env CI=1 timeout 60 npm install",
            "time npm install &",
            "echo 99999999999 > a ~99999999999999999999999/$(ls); npm install",
            "cat <<A <<-'B C' > $(mktemp)\na\nA\n\tb\n\tB C\nnpm install",
            "npm install; cat <<EOF\ncut sho",
            "npm install; cat <<'' ",
            "grep '<<<<<<<' a; echo $((1 << (2))); npm install <<< y",
            "cat > a <<'EOF'\nit's text\nEOF\nnpm install",
            "git commit -m \"$(cat <<'EOF'\nDon't stop (yet)\nEOF\n)\" && npm install",
        ] {
            assert!(runs(line, "npm install"), "{line}");
        }
        assert!(runs("git -C web -c a=b push --force", "git push --force"));
        assert!(runs("./gradlew test", "./gradlew"));
    }

    #[test]
    fn text_and_other_commands_do_not_match() {
        for line in [
            "grep 'npm install' README.md",
            "echo npm install",
            "echo 'a; npm install' '$(npm install)'",
            "git commit -m \"Stop using\nnpm install\"",
            "git commit -m \"$(cat <<'EOF'\nFix it\n\nnpm install is gone, and so is `npm install`\nEOF\n)\"",
            "cat <<EOF\nnpm install\nEOF",
            "ls # && npm install",
            "pnpm install",
            "npm install-test",
            "npm run install",
            "command -v npm install",
            "setup() { npm install; }",
            "npm install 'unclosed",
            "cat <<  EOF | sort\nnpm install\nEOF",
            "cat <<< 'npm install'",
            "$(<<-$((  $((",
        ] {
            assert!(!runs(line, "npm install"), "{line}");
        }
    }

    #[test]
    fn a_message_in_a_here_document_is_part_of_its_command() {
        let found =
            commands("git add . && git commit -m \"$(cat <<'EOF'\nDon't\n\nSigned-off-by: me\nEOF\n)\"");
        let has_trailer =
            Vec::from_iter(found.iter().map(|command| command.text().contains("Signed-off-by")));
        assert_eq!(has_trailer, [false, false, true]);
    }

    #[test]
    fn a_line_that_is_nested_without_end_has_no_commands() {
        for (open, close) in
            [("( ", " )"), ("$(", ")"), ("{ ", "; }"), ("\"${a:-", "}\""), ("if a; then ", "; fi")]
        {
            for depth in [40, 20_000] {
                let line = format!("{}npm install{}", open.repeat(depth), close.repeat(depth));
                assert!(!runs(&line, "npm install"), "{open} {depth}");
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_in_quotes_is_one_word(text in "[ -~\né]{0,40}") {
            let line = format!("echo '{}'", text.replace('\'', r"'\''"));
            prop_assert_eq!(commands(&line).iter().map(Command::program).collect::<Vec<_>>().join(" "), "echo");
        }

        #[test]
        fn every_command_of_any_line_has_a_word(line in r#"([a é0-9;&|<>(){}$`'"\\\n#=-]|<<|<<EOF |\$\(|\$\{|\nEOF\n|~|99999999999){0,30}"#) {
            prop_assert!(commands(&line).iter().all(|command| !command.words.is_empty()));
        }
    }
}
