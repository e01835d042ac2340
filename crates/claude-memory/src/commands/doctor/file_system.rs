//! Whether our files are on a network file system, where SQLite's shared log and file locks are not safe.

use std::path::Path;

use super::Finding;
use crate::app::App;

/// As Linux and macOS name them, without `fuse.`.
const NETWORK_KINDS: &str = "9p afpfs afs beegfs ceph ceph-fuse cifs davfs gcsfuse glusterfs gpfs juicefs lustre \
    nfs nfs4 rclone s3fs smb3 smbfs sshfs vboxsf webdav";

pub fn check(app: &App) -> Option<Finding> {
    let folder = app.layout.data().ancestors().find_map(|folder| folder.canonicalize().ok())?;
    let kind = kind_of(&folder)?;
    NETWORK_KINDS.split(' ').any(|known| known == kind.trim_start_matches("fuse.")).then(|| {
        Finding::warning(
            "file system",
            format!(
                "{} is on a network file system ({kind}), where state.db can be damaged, above all if two machines use it",
                app.layout.data().display()
            ),
            "Move that folder to a local disk and leave a link in its place, or set CLAUDE_CONFIG_DIR to a local folder.",
        )
    })
}

#[cfg(not(target_os = "macos"))]
fn kind_of(folder: &Path) -> Option<String> {
    let mounts = std::fs::read("/proc/self/mountinfo").ok()?;
    let holding = |line: &str| {
        let point = line.split(' ').nth(4)?.replace(r"\040", " ");
        let kind = line.split_once(" - ")?.1.split(' ').next()?;
        folder.starts_with(&point).then(|| (point.len(), kind.to_owned()))
    };
    // Of two mounts at one point, the later one is on top.
    let innermost =
        String::from_utf8_lossy(&mounts).lines().filter_map(holding).max_by_key(|(length, _)| *length);
    innermost.map(|(_, kind)| kind)
}

#[cfg(target_os = "macos")]
fn kind_of(folder: &Path) -> Option<String> {
    let name = rustix::fs::statfs(folder).ok()?.f_fstypename;
    Some(name.iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte as u8)).collect())
}
