//! Detects a project's language, frameworks and tools from its manifests.

use std::path::{Path, PathBuf};

use memcore::Project;
use memcore::files::TextFile;
use serde::{Deserialize, Serialize};

/// Each row has a manifest, its language and its tool. The first one found gives the name and language.
const MANIFESTS: [(&str, &str, &str); 13] = [
    ("Cargo.toml", "Rust", "Cargo"),
    ("go.mod", "Go", "Go Modules"),
    ("pyproject.toml", "Python", "pip"),
    ("requirements.txt", "Python", "pip"),
    ("pom.xml", "Java", "Maven"),
    ("build.gradle.kts", "Kotlin", "Gradle"),
    ("build.gradle", "Java", "Gradle"),
    ("Gemfile", "Ruby", "Bundler"),
    ("composer.json", "PHP", "Composer"),
    ("mix.exs", "Elixir", "Mix"),
    ("Package.swift", "Swift", "SwiftPM"),
    ("package.json", "JavaScript", "npm"),
    ("CMakeLists.txt", "C++", "CMake"),
];
/// Each row has a file, a language or tool, and the more exact one that the file shows.
const REFINEMENTS: [(&str, &str, &str); 6] = [
    ("tsconfig.json", "JavaScript", "TypeScript"),
    ("pnpm-lock.yaml", "npm", "pnpm"),
    ("yarn.lock", "npm", "Yarn"),
    ("bun.lock", "npm", "Bun"),
    ("uv.lock", "pip", "uv"),
    ("poetry.lock", "pip", "Poetry"),
];
/// Each row has a language, and pairs of a dependency's name and its framework.
const FRAMEWORKS: [(&str, &[(&str, &str)]); 9] = [
    (
        "Rust",
        &[
            ("axum", "Axum"),
            ("actix-web", "Actix"),
            ("rocket", "Rocket"),
            ("tauri", "Tauri"),
            ("bevy", "Bevy"),
        ],
    ),
    ("Go", &[("gin-gonic", "Gin"), ("labstack", "Echo"), ("gofiber", "Fiber")]),
    ("Python", &[("django", "Django"), ("flask", "Flask"), ("fastapi", "FastAPI"), ("torch", "PyTorch")]),
    ("Java", &[("springframework", "Spring"), ("quarkus", "Quarkus")]),
    ("Kotlin", &[("springframework", "Spring"), ("ktor", "Ktor")]),
    ("Ruby", &[("rails", "Rails"), ("sinatra", "Sinatra")]),
    ("PHP", &[("laravel", "Laravel"), ("symfony", "Symfony")]),
    ("Elixir", &[("phoenix", "Phoenix")]),
    (
        "JavaScript",
        &[
            ("react", "React"),
            ("vue", "Vue"),
            ("angular", "Angular"),
            ("svelte", "Svelte"),
            ("next", "Next.js"),
            ("express", "Express"),
            ("nestjs", "NestJS"),
        ],
    ),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub name: String,
    pub language: String,
    pub frameworks: Vec<String>,
    pub tools: Vec<String>,
}

impl Profile {
    pub fn detect(project: &Project) -> Self {
        let folder = project.checkout();
        let mut profile = Self::default();
        let exact = |general: &str| {
            let sign = REFINEMENTS
                .iter()
                .find(|(file, replaced, _)| *replaced == general && folder.join(file).exists());
            sign.map_or(general, |(.., exact)| exact).to_owned()
        };
        for (file, language, tool) in MANIFESTS {
            let Ok(Some(TextFile { text, .. })) = project.read_file(&folder.join(file)) else { continue };
            if profile.language.is_empty() {
                (profile.name, profile.language) =
                    (declared_name(file, &text).unwrap_or_default(), exact(language));
            }
            let names: Vec<&str> =
                text.split(|mark: char| !mark.is_alphanumeric() && !"-_".contains(mark)).collect();
            let known =
                FRAMEWORKS.iter().filter(|(own, _)| *own == language).flat_map(|(_, frameworks)| *frameworks);
            let used = known
                .filter(|(dependency, _)| names.iter().any(|name| name.eq_ignore_ascii_case(dependency)));
            used.for_each(|(_, framework)| add_once(&mut profile.frameworks, (*framework).to_owned()));
            add_once(&mut profile.tools, exact(tool));
        }
        if profile.name.is_empty() {
            profile.name = project.name();
        }
        profile
    }

    /// Lists the files that `detect` looks for.
    pub(crate) fn inputs(folder: &Path) -> impl Iterator<Item = PathBuf> {
        MANIFESTS.iter().chain(&REFINEMENTS).map(|(file, ..)| folder.join(file))
    }
}

fn add_once(list: &mut Vec<String>, name: String) {
    list.extend((!list.contains(&name)).then_some(name));
}

fn declared_name(file: &str, text: &str) -> Option<String> {
    let name = match file {
        "package.json" | "composer.json" => {
            serde_json::from_str::<serde_json::Value>(text).ok()?["name"].as_str()?.to_owned()
        }
        "go.mod" => text.lines().find_map(|line| line.strip_prefix("module "))?.trim().to_owned(),
        "Cargo.toml" | "pyproject.toml" => {
            let manifest: toml::Table = text.parse().ok()?;
            let tables = [
                manifest.get("package"),
                manifest.get("project"),
                manifest.get("tool").and_then(|tool| tool.get("poetry")),
            ];
            tables.into_iter().flatten().find_map(|table| table.get("name")?.as_str())?.to_owned()
        }
        _ => return None,
    };
    name.rsplit('/').next().map(|name| memcore::text::short_line(name, 100))
}
