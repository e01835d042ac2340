//! Prepares a tool call for comparing with triggers.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use memcore::transcript::{Kind, ToolCall};
use memcore::{Project, files, platform, text};

use crate::powershell;
use crate::shell::{self, Command, program_name};

const SHOWN_CHARS: usize = 120;

pub(crate) struct Call {
    pub tool: ToolCall,
    /// For an edit inside the project: each file's path from the root of its checkout.
    pub files: Vec<String>,
    checkouts: Rc<[PathBuf]>,
    /// Parsed on demand, since few lines name a program that a trigger is about.
    commands: OnceCell<Vec<Command>>,
}

impl Call {
    /// `checkouts` is called only if the call has a path.
    pub fn new(tool: ToolCall, checkouts: impl FnOnce() -> Rc<[PathBuf]>) -> Self {
        let has_path = tool.kind == Kind::Edit || tool.kind == Kind::Command && tool.subject.contains("cd ");
        let checkouts = has_path.then(checkouts).unwrap_or_default();
        let paths = if tool.kind == Kind::Edit { &*tool.subject } else { "" };
        let files = paths.lines().filter_map(|path| in_checkout(path, &checkouts)).collect();
        Self { tool, files, checkouts, commands: OnceCell::new() }
    }

    /// Lists the commands of its shell line, if it has one.
    pub fn commands(&self) -> &[Command] {
        self.commands.get_or_init(|| match self.tool.kind {
            Kind::Command if self.tool.tool == "PowerShell" => powershell::commands(&self.tool.subject),
            Kind::Command => shell::commands(&self.tool.subject),
            _ => Vec::new(),
        })
    }

    /// Lists the commands that start with this text's words, each with its place in the line.
    pub fn running(&self, start: &str) -> Vec<(usize, &Command)> {
        let program = program_name(start.split(' ').next().unwrap_or_default()).trim_matches(['"', '\'']);
        if self.tool.kind != Kind::Command || !self.tool.subject.contains(program) {
            return Vec::new();
        }
        let words = shlex::split(start).unwrap_or_default();
        self.commands().iter().enumerate().filter(|(_, command)| command.starts_with(&words)).collect()
    }

    /// Does the same as `running`, without the commands for which the line has left the project.
    pub fn running_here(&self, start: &str) -> Vec<(usize, &Command)> {
        let is_here =
            |directory: &String| in_checkout(&format!("{directory}/file"), &self.checkouts).is_some();
        let mut commands = self.running(start);
        commands.retain(|(_, command)| command.directory.as_ref().is_none_or(is_here));
        commands
    }

    /// Tells whether it edits a file that the glob covers, or one in a folder that the glob covers.
    pub fn edits(&self, glob: &str) -> bool {
        let glob = glob.trim_start_matches("./").trim_matches('/');
        // `*.sql` is a kind of file, in any folder.
        let is_kind = glob.starts_with('*') && !glob.contains('/');
        self.files.iter().any(|file| {
            let file = if is_kind { file.rsplit('/').next().unwrap_or(file) } else { file };
            let folders = file.match_indices('/').map(|(at, _)| &file[..at]);
            glob == "." || folders.chain([file]).any(|path| path == glob || fast_glob::glob_match(glob, path))
        })
    }

    /// Tells whether its tool has this name. A skill or a subagent may be named too, as in `Skill(deploy)`.
    pub fn is_of_tool(&self, name: &str) -> bool {
        let ToolCall { tool, subject, .. } = &self.tool;
        match name.strip_suffix(')').and_then(|name| name.split_once('(')) {
            Some((wanted, named)) => wanted == tool && named == subject,
            None => fast_glob::glob_match(name, tool),
        }
    }

    /// Describes it in one line.
    pub fn shown(&self) -> String {
        let ToolCall { tool, kind, subject, input, .. } = &self.tool;
        let whole = match kind {
            Kind::Command => subject.clone(),
            Kind::Tool => input.clone(),
            _ => format!("{tool} {}", self.files.first().unwrap_or(subject)),
        };
        text::short_line(&whole, SHOWN_CHARS)
    }
}

/// Lists the folders from which a project's paths are counted.
pub(crate) fn checkouts(project: &Project) -> Rc<[PathBuf]> {
    project.checkouts().into_iter().chain([project.checkout().to_owned()]).collect()
}

fn in_checkout(path: &str, checkouts: &[PathBuf]) -> Option<String> {
    let own = checkouts.last()?;
    let plain = files::without_dots(&own.join(platform::from_shell_path(path)));
    if files::is_on_other_host(&plain, own) {
        return None;
    }
    // A worktree may lie inside the main checkout, so the shortest path is the right one.
    let shortest = |path: &Path| {
        let paths = checkouts.iter().filter_map(|checkout| files::name_in(checkout, path));
        paths.min_by_key(String::len)
    };
    // The checkouts are real paths, and the agent may reach one through a link.
    let real = |folder: &Path| Some(files::real_path(folder).ok()?.join(plain.strip_prefix(folder).ok()?));
    shortest(&plain).or_else(|| shortest(&plain.ancestors().skip(1).find_map(real)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(path: &str) -> Call {
        let tool = ToolCall { kind: Kind::Edit, subject: path.into(), ..ToolCall::named("Write") };
        Call::new(tool, || ["/shop/.claude/worktrees/a", "/shop"].map(PathBuf::from).into())
    }

    #[test]
    fn a_glob_counts_from_the_root_of_the_files_checkout() {
        for (glob, path, is_covered) in [
            ("db/*.sql", "/shop/db/a.sql", true),
            ("db/*.sql", "/shop/.claude/worktrees/a/db/a.sql", true),
            ("db/*.sql", "/shop/web/../db/a.sql", true),
            ("db/*.sql", "db/a.sql", true),
            ("db/*.sql", "/shop/old/db/a.sql", false),
            ("db/*.sql", "/shop/db/old/a.sql", false),
            ("./db/", "/shop/db/old/a.sql", true),
            ("db", "/shop/dbx/a.sql", false),
            ("*.sql", "/shop/db/old/a.sql", true),
            ("**/*.{ts,tsx}", "/shop/a.tsx", true),
            ("app/[id]/page.tsx", "/shop/app/[id]/page.tsx", true),
            ("db/*.sql", "/etc/hosts\n/shop/a.ts\n/shop/db/a.sql", true),
            ("**", "/shop/.env", true),
            ("**", "/shopping/a.sql", false),
            ("**", "/shop/../notes.md", false),
        ] {
            assert_eq!(edit(path).edits(glob), is_covered, "{glob} {path}");
        }
    }

    #[test]
    fn a_malformed_glob_covers_nothing() {
        let deep = format!("{}x{}", "{a,".repeat(40), "}".repeat(40));
        for glob in ["{", "db/{x", "}", "db/[", "db/[]", "db/[z-", "db/x\\", "[é-", "{{,", &deep] {
            assert!(!edit("/shop/db/é.sql").edits(glob), "{glob}");
        }
    }

    #[test]
    fn a_tool_is_named_whole_by_a_glob_or_with_its_skill() {
        let call = |tool: &str, subject: &str| {
            let tool = ToolCall { subject: subject.into(), ..ToolCall::named(tool) };
            Call::new(tool, Rc::default)
        };
        assert!(call("mcp__db__query", "").is_of_tool("mcp__db__*"));
        assert!(!call("mcp__db__query_all", "").is_of_tool("mcp__db__query"));
        assert!(call("Skill", "ship").is_of_tool("Skill(ship)"));
        assert!(!call("Skill", "shipit").is_of_tool("Skill(ship)"));
    }

    #[test]
    fn a_file_has_one_name_however_the_agent_spells_its_path() {
        let scratch = tempfile::tempdir().unwrap();
        let checkouts = [files::real_path(&scratch).unwrap()];
        let file = checkouts[0].join("db").join("a.sql");
        for path in [
            file.display().to_string(),
            files::slashed(&file),
            platform::to_shell_path(&file),
            "db/a.sql".into(),
        ] {
            assert_eq!(in_checkout(&path, &checkouts).as_deref(), Some("db/a.sql"), "{path}");
        }
    }

    #[test]
    fn each_shell_tool_has_its_own_grammar() {
        let runs = |tool, line: &str| {
            let tool = ToolCall { kind: Kind::Command, subject: line.into(), ..ToolCall::named(tool) };
            !Call::new(tool, Rc::default).running("npm install").is_empty()
        };
        let line = "if ($?) { npm.cmd install }";
        assert_eq!([runs("PowerShell", line), runs("Bash", line)], [true, false]);
    }
}
