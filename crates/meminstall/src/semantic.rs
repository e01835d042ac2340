//! Turns on search by meaning: gets the models, checks them, converts them, and sets the setting.

use std::path::{Path, PathBuf};

use memapi::Memory;
use memcore::files::{self, Lock};
use memcore::settings::Address;
use memcore::{Diagnosis, Layout};
use memembed::{HubFile, Model};
use memhttp::DownloadError;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::config::{self, own_settings};
use crate::{Error, Result};

const HUB: &str = "https://huggingface.co";
/// Hugging Face's own tools take a mirror from this variable too.
const HUB_VARIABLE: &str = "HF_ENDPOINT";

#[derive(Serialize)]
pub struct Status {
    pub enabled: bool,
    pub model: &'static str,
    /// What `setup --semantic` would download.
    pub download_bytes: u64,
    /// Why the first model that cannot be used cannot.
    #[serde(skip)]
    pub fault: Option<Diagnosis>,
}

pub enum Source {
    Hub(Address),
    Folder(PathBuf),
}

/// What it takes to turn search by meaning on.
pub struct Plan {
    /// The models that are missing or damaged.
    pub models: Vec<&'static Model>,
    pub source: Source,
    _lock: Lock,
}

fn unusable_models(layout: &Layout) -> impl Iterator<Item = (&'static Model, Diagnosis)> {
    let models = Model::all_for(own_settings(layout).semantic.model);
    models.filter_map(|model| Some((model, model.verify(&model.path_in(&layout.models())).err()?)))
}

pub fn status(layout: &Layout) -> Status {
    let (semantic, unusable) = (own_settings(layout).semantic, Vec::from_iter(unusable_models(layout)));
    Status {
        enabled: semantic.enabled,
        model: Model::embedder(semantic.model).name(),
        download_bytes: unusable.iter().map(|(model, _)| model.download_bytes()).sum(),
        fault: unusable.into_iter().map(|(_, fault)| fault).next(),
    }
}

impl Plan {
    /// Waits for any other process that is getting models, and calls `on_wait` first.
    pub fn new(
        Memory { layout, environment, .. }: &Memory,
        from: Option<&Path>,
        on_wait: impl FnOnce(),
    ) -> Result<Self> {
        // With a broken settings file, the wrong model might be fetched.
        memcore::Settings::load(layout, None, environment)?;
        let source = match from {
            Some(folder) if folder.is_dir() => Source::Folder(folder.to_owned()),
            Some(other) => {
                let fix = "Give a copy of memcore/models from a machine that has run `setup --semantic`.";
                return Err(Error::new(format!("{} is not a folder", other.display()), fix));
            }
            None => Source::Hub(Address::parse(environment.text(HUB_VARIABLE).unwrap_or(HUB)).ok_or_else(
                || {
                    Error::new(
                        format!("{HUB_VARIABLE} is not an address that can be used"),
                        "Give one that starts with https://, or unset it.",
                    )
                },
            )?),
        };
        let _lock = match Lock::try_take(&layout.lock("models"))? {
            Some(lock) => lock,
            None => {
                on_wait();
                Lock::wait(&layout.lock("models"))?
            }
        };
        Ok(Self { models: unusable_models(layout).map(|(model, _)| model).collect(), source, _lock })
    }

    pub fn download_bytes(&self) -> u64 {
        self.models.iter().map(|model| model.download_bytes()).sum()
    }

    /// Carries out the plan. `report` gets the number of bytes that have been downloaded.
    pub fn run(self, Memory { layout, .. }: &Memory, report: impl Fn(u64)) -> Result<()> {
        let (downloads, mut done) = (layout.models().join("downloads"), 0);
        for model in &self.models {
            let converted = match &self.source {
                Source::Folder(folder) => from_folder(model, folder)?,
                Source::Hub(hub) => {
                    let get = |file: &HubFile, before: u64| {
                        let path = downloads.join(model.name()).join(file.name);
                        fetch(model, file, hub, &path, |bytes| report(done + before + bytes))
                    };
                    model.convert(&get(&model.weights, 0)?, &get(&model.tokenizer, model.weights.bytes)?)?
                }
            };
            files::replace_cache(&model.path_in(&layout.models()), &converted)?;
            done += model.download_bytes();
        }
        files::remove_folder(&downloads)?;
        config::edit(&layout.settings(), "semantic.enabled", Some(&true.into()))?;
        Ok(memapi::follow_semantic_change(layout)?)
    }
}

fn fetch(
    model: &Model,
    file: &HubFile,
    hub: &Address,
    target: &Path,
    report: impl Fn(u64),
) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display, fix| {
        Error::new(
            format!(
                "{} of {} could not be downloaded from {} ({cause})",
                file.name,
                model.name(),
                hub.as_str()
            ),
            fix,
        )
    };
    memhttp::download(hub, &model.hub_path(file), target, file.bytes, report).map_err(
        |error| match error {
            DownloadError::Disk(error) => error.into(),
            DownloadError::Refused(_) | DownloadError::WrongSize => failed(
                &error,
                "Check your proxy and HF_ENDPOINT, or try again later. Without a network, use --from.",
            ),
            error => {
                failed(&error, "Run this again to continue the download. Without a network, use --from.")
            }
        },
    )?;
    let bytes = fs_err::read(target)?;
    if !is_as_pinned(file, &bytes) {
        fs_err::remove_file(target)?;
        return Err(failed(&"it does not match its checksum", "It was deleted. Run this again."));
    }
    Ok(bytes)
}

/// Takes a model that memcore has converted, or else one as it is published.
fn from_folder(model: &Model, folder: &Path) -> Result<Vec<u8>> {
    let converted = model.path_in(folder);
    let fix = format!(
        "Copy {} from memcore/models on a machine that has run `setup --semantic`, or put {} and {} of {} (revision {}) in {}.",
        files::name_of(&converted),
        model.weights.name,
        model.tokenizer.name,
        model.repository,
        model.revision,
        folder.join(model.name()).display(),
    );
    let published = |file: &HubFile| {
        let path = folder.join(model.name()).join(file.name);
        let missing =
            || Error::new(format!("{} does not have the model {}", folder.display(), model.name()), &fix);
        let bytes = files::if_present(fs_err::read(&path))?.ok_or_else(missing)?;
        let mismatch = || Error::new(format!("{} does not match its checksum", path.display()), &fix);
        is_as_pinned(file, &bytes).then_some(bytes).ok_or_else(mismatch)
    };
    if !converted.exists() {
        return Ok(model.convert(&published(&model.weights)?, &published(&model.tokenizer)?)?);
    }
    model
        .verify(&converted)
        .map_err(|fault| Error::new(format!("in {}, {}", folder.display(), fault.cause), &fix))?;
    Ok(fs_err::read(converted)?)
}

fn is_as_pinned(file: &HubFile, bytes: &[u8]) -> bool {
    format!("{:x}", Sha256::digest(bytes)) == file.sha256
}
