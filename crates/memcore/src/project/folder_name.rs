//! Converts between a directory and the name of the client's folder for it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::platform::comparable_name;
use crate::{files, platform};

const MAX_LENGTH: usize = 200;

/// Encodes a path as the client does. It works on UTF-16 units, so one emoji becomes two dashes.
pub fn encode_path(path: &Path) -> String {
    let units: Vec<u16> = platform::client_spelling(path).encode_utf16().collect();
    let plain =
        |unit: &u16| u8::try_from(*unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let name: String = units.iter().take(MAX_LENGTH).map(plain).collect();
    if units.len() <= MAX_LENGTH {
        return name;
    }
    let hash = units.iter().fold(0i32, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    format!("{name}-{}", base36(hash.unsigned_abs()))
}

/// Tells whether the client's folder of this name is the one for a directory.
pub fn is_folder_for(name: &str, directory: &Path) -> bool {
    comparable_name(name) == comparable_name(&encode_path(directory))
}

fn base36(number: u32) -> String {
    let higher = if number >= 36 { base36(number / 36) } else { String::new() };
    higher.chars().chain(char::from_digit(number % 36, 36)).collect()
}

/// A directory's stamp, and its paths by their encoded names.
type Listing = (String, HashMap<String, Vec<PathBuf>>);

thread_local! {
    /// Caches the listings. Projects share a parent, and listing it for each would take quadratic time.
    static LISTINGS: RefCell<HashMap<PathBuf, Listing>> = RefCell::default();
}

/// Finds a name's directory. Encoding loses letters, so this walks down from the root through the names that fit.
pub fn decode_folder(name: &str) -> Option<PathBuf> {
    search(&platform::root_for(name)?, &comparable_name(name))
}

fn search(directory: &Path, name: &str) -> Option<PathBuf> {
    fitting(directory, name).into_iter().find_map(|(path, is_whole)| {
        if is_whole { path.is_dir().then_some(path) } else { search(&path, name) }
    })
}

/// Lists the paths in a directory that encode to the name or to its start, each with whether it is the whole.
fn fitting(directory: &Path, name: &str) -> Vec<(PathBuf, bool)> {
    LISTINGS.with_borrow_mut(|listings| {
        let (listed, paths) = listings.entry(directory.to_owned()).or_default();
        let stamp = files::stamp_of(directory);
        if *listed != stamp {
            (*listed, *paths) = (stamp, HashMap::new());
            for path in files::list(directory).unwrap_or_default() {
                paths.entry(comparable_name(&encode_path(&path)).into_owned()).or_default().push(path);
            }
        }
        let ends = name.match_indices('-').map(|(at, _)| at).chain([name.len()]);
        let with_start = |end| {
            paths.get(&name[..end]).into_iter().flatten().map(move |path| (path.clone(), end == name.len()))
        };
        ends.flat_map(with_start).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_folders_that_the_client_makes() {
        let times = |text: &str, count| text.repeat(count);
        let cases = [
            ("my_app.v2/a b".into(), "my-app-v2-a-b".into()),
            (".config/A+B@c".into(), "-config-A-B-c".into()),
            ("caf\u{e9}".into(), "caf-".into()),
            ("cafe\u{301}".into(), if cfg!(target_os = "macos") { "caf-" } else { "cafe-" }.into()),
            ("日本語".into(), "---".into()),
            ("x🚀y".into(), "x--y".into()),
            (times("a", 189), times("a", 189)),
            (times("a", 190), times("a", 189) + "-13yfmr"),
            (times("a", 120) + "/" + &times("b", 120), times("a", 120) + "-" + &times("b", 68) + "-wo71fw"),
            (times("é🚀_", 20) + "/" + &times("z", 150), times("-", 81) + &times("z", 108) + "-w36pio"),
        ];
        for (path, folder) in cases {
            assert_eq!(encode_path(format!("/home/user/{path}").as_ref()), format!("-home-user-{folder}"));
        }
    }

    #[test]
    fn a_drive_or_a_share_is_part_of_the_name() {
        let names = [r"C:\a\b", "C:/a/b", r"Z:\", r"\\host\share\a"].map(|path| encode_path(path.as_ref()));
        assert_eq!(names, ["C--a-b", "C--a-b", "Z--", "--host-share-a"]);
        assert_eq!(is_folder_for("c--a-b", r"C:\a\b".as_ref()), cfg!(windows));
    }

    #[test]
    fn a_name_leads_back_to_its_directory() {
        let scratch = tempfile::tempdir().unwrap();
        let directory = files::real_path(&scratch).unwrap().join("My_app");
        std::fs::create_dir(&directory).unwrap();
        let name = encode_path(&directory);
        assert_eq!(decode_folder(&name), Some(directory.clone()));
        assert_eq!(decode_folder(&name.to_lowercase()), cfg!(windows).then_some(directory));
    }
}
