//! Provides the real models. The first test that needs one downloads it into `target/models`, where it stays.

use std::path::PathBuf;

use memcore::files::{self, Lock};
use memcore::settings::{Address, EmbeddingModel};
use memembed::Model;

use crate::Home;

/// Returns a folder that has the files of these models as they are published, in a folder for each.
pub fn published_models(choice: EmbeddingModel) -> PathBuf {
    let (folder, _lock) = locked("published");
    let hub = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    for model in Model::all_for(choice) {
        for file in [&model.weights, &model.tokenizer] {
            let target = folder.join(model.name()).join(file.name);
            memhttp::download(
                &Address::parse(&hub).unwrap(),
                &model.hub_path(file),
                &target,
                file.bytes,
                drop,
            )
            .unwrap_or_else(|error| panic!("this test needs {} from {hub}: {error}", model.repository));
        }
    }
    folder
}

/// Returns a folder that has these models as `setup --semantic` leaves them.
pub fn converted_models(choice: EmbeddingModel) -> PathBuf {
    let (folder, _lock) = locked("converted");
    for model in Model::all_for(choice).filter(|model| model.verify(&model.path_in(&folder)).is_err()) {
        let published = published_models(choice).join(model.name());
        let [weights, tokenizer] =
            [&model.weights, &model.tokenizer].map(|file| std::fs::read(published.join(file.name)).unwrap());
        files::replace_cache(&model.path_in(&folder), &model.convert(&weights, &tokenizer).unwrap()).unwrap();
    }
    folder
}

fn locked(name: &str) -> (PathBuf, Lock) {
    let folder = std::env::current_exe().unwrap().ancestors().nth(3).unwrap().join("models").join(name);
    let lock = Lock::wait(&folder.with_extension("lock")).unwrap();
    (folder, lock)
}

impl Home {
    /// Makes a home in which search by meaning is on. Recall waits for the models however busy the machine is.
    pub fn with_meaning() -> Self {
        let home = Self::new();
        home.switch_meaning_on();
        home
    }

    /// Installs the models, and replaces the settings.
    pub fn switch_meaning_on(&self) {
        let folder = converted_models(EmbeddingModel::English);
        files::create_folder(&self.models()).unwrap();
        for model in Model::all_for(EmbeddingModel::English) {
            std::fs::copy(model.path_in(&folder), model.path_in(&self.models())).unwrap();
        }
        self.configure("[semantic]\nenabled = true\nrecall_milliseconds = 8000\n");
    }

    pub fn models(&self) -> PathBuf {
        self.config.join("memcore/models")
    }
}
