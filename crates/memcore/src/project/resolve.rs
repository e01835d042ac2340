//! Finds a directory's project, and chooses its memory folder as the client does unless that is unsafe.

use std::path::{Path, PathBuf};

use super::{Project, encode_path};
use crate::client_settings::{self, SettingsFile, Source};
use crate::{Environment, Layout, files, git};

const KEY: &str = "autoMemoryDirectory";
const MAX_NAME_BYTES: usize = 64;
/// The client takes a shorter path, such as `/a`, for a mistake.
const MIN_PATH_BYTES: usize = 3;

/// An `autoMemoryDirectory` that was not applied.
pub struct IgnoredFolder {
    /// `None` for JSON on the command line.
    pub file: Option<PathBuf>,
    pub reason: WhyIgnored,
}

pub enum WhyIgnored {
    /// The client ignores the whole file, for this reason.
    Rejected(String),
    /// The user has not trusted the project. `claude -p` applies the setting anyway.
    Untrusted,
    /// The client ignores the value too.
    Invalid,
    /// It is the home folder or one above it. The client applies it when it is spelt out.
    TooWide,
}

impl Project {
    /// Finds the project that a directory belongs to.
    pub fn resolve(directory: &Path, layout: &Layout, environment: &Environment) -> Self {
        let directory = files::real_path(directory).unwrap_or_else(|_| directory.to_owned());
        let root = git::repository_root(&directory);
        let mut project = Self { root, directory, memory: PathBuf::new(), is_namesake: false };
        project.memory = project.find_memory(layout, environment);
        project.with_own_key(layout)
    }

    /// Tells whether the client loads MEMORY.md in this project. The variable wins over the setting.
    pub fn has_auto_memory(&self, layout: &Layout, environment: &Environment) -> bool {
        if let Some(is_disabled) = environment.switch("CLAUDE_CODE_DISABLE_AUTO_MEMORY") {
            return !is_disabled;
        }
        let files = client_settings::of_session(&self.directory, &self.root, layout, environment);
        files.iter().find_map(|file| file.get("autoMemoryEnabled")).unwrap_or(true)
    }

    /// Lists the settings that would have moved the memory folder, and why each did not.
    pub fn ignored_folders(&self, layout: &Layout, environment: &Environment) -> Vec<IgnoredFolder> {
        let mut ignored = Vec::new();
        self.configured_folder(layout, environment, &mut ignored);
        ignored
    }

    fn find_memory(&self, layout: &Layout, environment: &Environment) -> PathBuf {
        let of_host = environment.text("CLAUDE_COWORK_MEMORY_PATH_OVERRIDE");
        let of_host = of_host.and_then(|value| checked_folder(value, environment).ok());
        let configured = of_host.or_else(|| self.configured_folder(layout, environment, &mut Vec::new()));
        configured.unwrap_or_else(|| {
            let remote = environment.path("CLAUDE_CODE_REMOTE_MEMORY_DIR").filter(|path| path.is_absolute());
            let name = configured_name(environment).map_or_else(|| encode_path(&self.root), str::to_owned);
            remote.map_or_else(|| layout.projects(), |base| base.join("projects")).join(name).join("memory")
        })
    }

    /// Returns the folder that the settings choose. If the strongest value is invalid, no other is tried.
    fn configured_folder(
        &self,
        layout: &Layout,
        environment: &Environment,
        ignored: &mut Vec<IgnoredFolder>,
    ) -> Option<PathBuf> {
        let files = client_settings::of_session(&self.directory, &self.root, layout, environment);
        for file in files.iter().filter(|file| file.mentions(KEY)) {
            let mut ignore = |reason| ignored.push(IgnoredFolder { file: file.path.clone(), reason });
            match file.parse().as_ref().map(|settings| settings.get(KEY)?.as_str()) {
                Err(fault) => ignore(WhyIgnored::Rejected(fault.clone())),
                Ok(None) => {}
                Ok(Some(_)) if !self.may_choose_folder(file, environment) => ignore(WhyIgnored::Untrusted),
                Ok(Some(value)) => return checked_folder(value, environment).map_err(ignore).ok(),
            }
        }
        None
    }

    fn may_choose_folder(&self, file: &SettingsFile, environment: &Environment) -> bool {
        let is_users_own = |path: &PathBuf| {
            self.git_folder().is_some() && self.ensure_confined(path).is_ok() && !self.is_tracked(path)
        };
        match file.source {
            Source::Managed | Source::Flag | Source::User => true,
            Source::Local if file.path.as_ref().is_some_and(is_users_own) => true,
            Source::Local | Source::Project => {
                client_settings::is_trusted(&self.directory, &self.root, environment)
            }
        }
    }
}

fn checked_folder(value: &str, environment: &Environment) -> Result<PathBuf, WhyIgnored> {
    let folder = normalized(&environment.expand_home(value)).ok_or(WhyIgnored::Invalid)?;
    let home = environment.home().unwrap_or_default();
    let real = |path: &Path| files::real_path(path).unwrap_or_else(|_| path.to_owned());
    if value.starts_with('~') && (folder == home || !folder.starts_with(&home)) {
        Err(WhyIgnored::Invalid)
    } else if real(&home).starts_with(real(&folder)) {
        Err(WhyIgnored::TooWide)
    } else {
        Ok(folder)
    }
}

/// Removes `.` and `..` without following links, as the client does.
fn normalized(path: &Path) -> Option<PathBuf> {
    let plain = files::without_dots(path);
    let bytes = plain.as_os_str().as_encoded_bytes();
    (plain.is_absolute() && bytes.len() >= MIN_PATH_BYTES && !bytes.contains(&0)).then_some(plain)
}

fn configured_name(environment: &Environment) -> Option<&str> {
    environment.path("CLAUDE_CONFIG_DIR")?;
    let name = environment.text("CLAUDE_CODE_PROJECT_DIR_NAME")?;
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    // Windows reserves these, and the client refuses them on every system.
    let is_device = crate::platform::is_device_name(name);
    (is_plain && !is_device && name.len() <= MAX_NAME_BYTES).then_some(name)
}
