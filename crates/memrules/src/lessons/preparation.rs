//! Recognises the commands that are safe to suggest: they install, build, format or start something locally.
//!
//! It lists what is allowed, since no list of harmful commands is ever complete.

use memcore::text;

use crate::shell::Command;

const TOOLS: &str = "npm pnpm yarn bun npx bunx deno pip pip3 uv poetry pipenv python python3 bundle gem rake rails \
composer php cargo rustup go make cmake just task mise nvm asdf docker docker-compose podman colima brew gradle gradlew mvn \
dotnet mix sh bash prettier eslint biome ruff golangci-lint";
const ACTIONS: &str = "install ci add sync tidy download deps generate codegen build fmt format fix write up start \
setup bootstrap migrate";
/// These need no word that says what they do.
const HARMLESS_PROGRAMS: [&str; 6] = ["mkdir", "touch", "gofmt", "goimports", "black", "rustfmt"];
/// With one of these anywhere, it reaches beyond this machine or undoes something.
const RISKS: &str =
    "prod production staging deploy release publish push remote down fresh refresh rollback redo audit";
/// The action is among this many of a command's first words.
const LEADING_WORDS: usize = 4;

pub(super) fn is_preparation(command: &Command) -> bool {
    let has = |words: &[String], list: &str| {
        words
            .iter()
            .flat_map(|word| text::words(word))
            .any(|word| list.split(' ').any(|listed| listed == word))
    };
    let (program, words) = (command.program(), &command.words[..]);
    let is_script = words.first().is_some_and(|path| path.contains('/') && !path.starts_with('/'));
    let is_known = match (program, words.get(1).map_or("", String::as_str)) {
        ("git", "fetch" | "submodule") => !words.iter().any(|word| word == "deinit" || word == "foreach"),
        ("cp", template) => template.ends_with(".example") || template.ends_with(".sample"),
        _ if HARMLESS_PROGRAMS.contains(&program) => true,
        _ => {
            (is_script || TOOLS.split(' ').any(|tool| tool == program))
                && has(&words[..words.len().min(LEADING_WORDS)], ACTIONS)
        }
    };
    let has_free_text = words.iter().any(|word| word.contains([' ', '\n', '(']));
    is_known && !has_free_text && !has(words, RISKS) && !has(&command.variables, RISKS)
}

#[cfg(test)]
mod tests {
    fn is_preparation(line: &str) -> bool {
        crate::shell::commands(line).iter().all(super::is_preparation)
    }

    #[test]
    fn local_setup_is_allowed() {
        for line in [
            "npm ci",
            "bun run lint:fix",
            "python -m pip install yaml",
            "docker compose up -d test-db",
            "./scripts/setup.sh",
            "cp .env.example .env",
            "git submodule update --init",
        ] {
            assert!(is_preparation(line), "{line}");
        }
    }

    #[test]
    fn anything_else_is_not() {
        for line in [
            "git checkout a.ts",
            "git pull --rebase",
            "git add -A",
            "php artisan migrate:fresh",
            "make migrate down",
            "RAILS_ENV=production rails db:migrate",
            "kubectl rollout restart api",
            "aws s3 sync dist s3://site",
            "npx jest --update-snapshots",
            "python3 -c 'open(a).write(b) and 1'",
            "sed -i s/a/b/ src/add.ts",
            "./mystery.sh",
        ] {
            assert!(!is_preparation(line), "{line}");
        }
    }
}
