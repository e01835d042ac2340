//! Reads a text file, and writes it back in the encoding that it came in. A byte order mark decides the
//! encoding, and a file without one must be UTF-8.

use std::path::Path;
use std::sync::OnceLock;

use super::if_present;
use crate::{Error, Result};

const MAX_MB: u64 = 32;
static LOWER_LIMIT_MB: OnceLock<u64> = OnceLock::new();
const BOM: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextFile {
    /// The content without its byte order mark.
    pub text: String,
    encoding: Encoding,
    has_bom: bool,
    /// The file ends its lines with a lone CR, for which `text` has LF.
    has_cr_endings: bool,
}

impl TextFile {
    /// Lowers the size limit of every later read in this process. Hooks call it, since they must be quick.
    pub fn refuse_over(limit_mb: u64) {
        LOWER_LIMIT_MB.get_or_init(|| limit_mb);
    }

    /// Reads a file, or returns `None` when there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(metadata) = if_present(fs_err::metadata(path))? else { return Ok(None) };
        if !metadata.is_file() {
            return Err(Error::NotAFile(path.to_owned()));
        }
        let limit_mb = LOWER_LIMIT_MB.get().copied().unwrap_or(MAX_MB);
        if metadata.len() > limit_mb << 20 {
            return Err(Error::TooLarge { path: path.to_owned(), limit_mb });
        }
        let Some(bytes) = if_present(fs_err::read(path))? else { return Ok(None) };
        Self::decode(&bytes).map(Some).map_err(|line| Error::UnknownEncoding { path: path.to_owned(), line })
    }

    /// Reads a file's text, which is empty when there is no such file.
    pub fn read_text(path: &Path) -> Result<String> {
        Ok(Self::read(path)?.unwrap_or_default().text)
    }

    /// Decodes the bytes, or fails with the number of the first line that cannot be decoded.
    fn decode(bytes: &[u8]) -> Result<Self, usize> {
        let line_at = |offset: usize| memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1;
        let utf16 = |unit: fn([u8; 2]) -> u16| match bytes.as_chunks::<2>() {
            (pairs, []) => String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok(),
            _ => None,
        };
        let utf8 = || str::from_utf8(bytes).map_err(|error| line_at(error.valid_up_to()));
        let (encoding, mut text) = match bytes {
            [0xff, 0xfe, ..] => (Encoding::Utf16Le, utf16(u16::from_le_bytes).ok_or(1_usize)?),
            [0xfe, 0xff, ..] => (Encoding::Utf16Be, utf16(u16::from_be_bytes).ok_or(1_usize)?),
            _ => (Encoding::Utf8, utf8()?.to_owned()),
        };
        // UTF-16 with no mark can pass as UTF-8 that is full of NULs. Adding a line to it would ruin it.
        if text.chars().take(2).any(|character| character == '\0') {
            return Err(1);
        }
        let has_bom = text.starts_with(BOM);
        if has_bom {
            text.remove(0);
        }
        let has_cr_endings = !text.contains('\n') && text.contains('\r');
        if has_cr_endings {
            text = text.replace('\r', "\n");
        }
        Ok(Self { text, encoding, has_bom, has_cr_endings })
    }

    /// Returns the bytes that this file would have if it held `text`.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let ending = |character| if self.has_cr_endings && character == '\n' { '\r' } else { character };
        let text: String = self.has_bom.then_some(BOM).into_iter().chain(text.chars().map(ending)).collect();
        match self.encoding {
            Encoding::Utf8 => text.into_bytes(),
            Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_the_same_and_writes_back_its_own_bytes() {
        let text = "- café 日本語 🚀\r\n";
        for (encoding, has_bom) in [
            (Encoding::Utf8, false),
            (Encoding::Utf8, true),
            (Encoding::Utf16Le, true),
            (Encoding::Utf16Be, true),
        ] {
            let saved = TextFile { text: text.into(), encoding, has_bom, has_cr_endings: false };
            assert_eq!(TextFile::decode(&saved.encode(text)), Ok(saved));
        }
    }

    #[test]
    fn utf_16_without_a_mark_or_cut_in_half_and_utf_32_are_refused() {
        for bytes in [&b"-\0 \0a\0"[..], b"\0-\0 \0a", b"\xff\xfe-\0 ", b"\xff\xfe\0\0-\0\0\0"] {
            assert_eq!(TextFile::decode(bytes), Err(1), "{bytes:?}");
        }
    }

    #[test]
    fn a_legacy_code_page_is_refused_with_its_line() {
        assert_eq!(TextFile::decode(b"# Notes\n- caf\xe9\n"), Err(2));
    }
}
