//! Reads a repository's remote, and writes it in one form for all its spellings.

use std::path::Path;

use super::read;

/// Returns the URL of `origin`, or else of the first remote. It follows no `include`, so it is only a hint.
pub(crate) fn remote_url(git_folder: &Path) -> Option<String> {
    let config = read(git_folder.join("config"))?;
    let (_, section) =
        config.split_once("[remote \"origin\"]").or_else(|| config.split_once("[remote \""))?;
    let mut lines = section.lines().skip(1).map(str::trim).take_while(|line| !line.starts_with('['));
    let url = lines.find_map(|line| line.strip_prefix("url")?.trim_start().strip_prefix('='))?;
    Some(url.trim().trim_matches('"').to_owned())
}

/// Drops the scheme, login, port and `.git`.
pub fn plain_remote(url: &str) -> String {
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once(':').unwrap_or(("", url)),
    };
    let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    let path = path.split(['?', '#']).next().unwrap_or_default().trim_matches('/');
    format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path)).to_lowercase()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_way_of_cloning_gives_one_remote() {
        for url in [
            "git@example.com:Team/shop.git",
            "ssh://git@example.com:2222/team/shop",
            "https://me:p@ss@example.com/team/shop.git/",
            "https://example.com/team/shop?token=x",
        ] {
            assert_eq!(super::plain_remote(url), "example.com/team/shop", "{url}");
        }
    }
}
