//! Lists the models that memcore can use, each pinned to one revision on Hugging Face.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use memcore::Diagnosis;
use memcore::settings::EmbeddingModel;

/// Raise this with any change to a model's file or to what is computed from it.
const FORMAT: u32 = 1;

#[derive(Debug, PartialEq)]
pub struct Model {
    pub repository: &'static str,
    pub revision: &'static str,
    pub weights: HubFile,
    pub tokenizer: HubFile,
    is_multilingual: bool,
    pub(crate) layers: usize,
    /// Longer input is cut.
    pub(crate) max_tokens: usize,
}

#[derive(Debug, PartialEq)]
pub struct HubFile {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

const fn weights(bytes: u64, sha256: &'static str) -> HubFile {
    HubFile { name: "model.safetensors", bytes, sha256 }
}

const fn tokenizer(bytes: u64, sha256: &'static str) -> HubFile {
    HubFile { name: "tokenizer.json", bytes, sha256 }
}

static ENGLISH: Model = Model {
    repository: "sentence-transformers/all-MiniLM-L6-v2",
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    weights: weights(90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    tokenizer: tokenizer(466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    is_multilingual: false,
    layers: 6,
    max_tokens: 256,
};

static MULTILINGUAL: Model = Model {
    repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    weights: weights(470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    tokenizer: tokenizer(9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
    is_multilingual: true,
    layers: 12,
    max_tokens: 256,
};

static ENGLISH_RERANKER: Model = Model {
    repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
    revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    weights: weights(90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
    tokenizer: tokenizer(711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
    is_multilingual: false,
    layers: 6,
    max_tokens: 320,
};

impl Model {
    pub fn embedder(choice: EmbeddingModel) -> &'static Self {
        match choice {
            EmbeddingModel::English => &ENGLISH,
            EmbeddingModel::Multilingual => &MULTILINGUAL,
        }
    }

    /// Returns the reranker that goes with an embedding model. There is one for English only.
    pub fn reranker(choice: EmbeddingModel) -> Option<&'static Self> {
        (choice == EmbeddingModel::English).then_some(&ENGLISH_RERANKER)
    }

    pub fn all_for(choice: EmbeddingModel) -> impl Iterator<Item = &'static Self> {
        [Self::embedder(choice)].into_iter().chain(Self::reranker(choice))
    }

    pub fn name(&self) -> &'static str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    /// Returns where one of its files is on Hugging Face.
    pub fn hub_path(&self, file: &HubFile) -> String {
        format!("/{}/resolve/{}/{}", self.repository, self.revision, file.name)
    }

    pub fn download_bytes(&self) -> u64 {
        self.weights.bytes + self.tokenizer.bytes
    }

    /// Tells whether the text has words, in a script that the model knows. To an English model, all texts in
    /// another script look much alike.
    pub fn can_read(&self, text: &str) -> bool {
        let (letters, latin) =
            (text.matches(char::is_alphabetic).count(), text.bytes().filter(u8::is_ascii_alphabetic).count());
        letters > 0 && (self.is_multilingual || 2 * latin > letters)
    }

    /// Names exactly what the model computes. Vectors with different ids cannot be compared.
    pub fn id(&self) -> String {
        format!("{}-{}-{FORMAT}", self.name(), &self.revision[..8])
    }

    /// Returns where the converted model is in a folder of models.
    pub fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.model", self.name()))
    }

    pub(crate) fn unusable(&self, cause: impl Display) -> Diagnosis {
        Diagnosis::new(
            format!("the model {} cannot be used ({cause})", self.name()),
            "`claude-memory setup --semantic` fetches it.",
        )
    }
}
