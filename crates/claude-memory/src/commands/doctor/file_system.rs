//! Whether our files are on a network file system, where SQLite's shared log and file locks are not safe.

use super::Finding;
use crate::app::App;

/// As Linux and macOS name them, without `fuse.`.
const NETWORK_KINDS: &str = "9p afpfs afs beegfs ceph ceph-fuse cifs davfs gcsfuse glusterfs gpfs juicefs lustre \
    nfs nfs4 rclone s3fs smb3 smbfs sshfs vboxsf webdav";

pub fn check(app: &App) -> Option<Finding> {
    let folder = app.layout.data().ancestors().find_map(|folder| folder.canonicalize().ok())?;
    let kind = memcore::platform::file_system_kind(&folder)?;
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
