//! Tells whether a data folder is on a network share.
//!
//! Processes find their way in SQLite's write-ahead log through shared memory, which two machines
//! do not have in common. A folder on a share therefore uses a rollback journal.

use std::path::Path;

use crate::open_private;

/// A file that tells the machine which exports the folder, and so sees a local disk, that others
/// use it too.
const MARKER: &str = "on-network-share";

/// Whether the folder is on a share here or on another machine. The first to find out marks it.
pub fn is_on_share(folder: &Path) -> bool {
    let marker = folder.join(MARKER);
    if marker.exists() {
        return true;
    }
    let is_remote = is_remote(folder);
    if is_remote {
        // A folder that cannot be written needs no protection.
        _ = open_private(&marker);
    }
    is_remote
}

#[cfg(target_os = "linux")]
fn is_remote(folder: &Path) -> bool {
    /// The numbers by which `statfs` names file systems.
    const REMOTE: [u32; 19] = [
        0x0000_6969, // NFS
        0x0000_517b, // SMB
        0xff53_4d42, // CIFS
        0xfe53_4d42, // SMB 2 and 3
        0x5346_414f, // OpenAFS
        0x6b41_4653, // the kernel's AFS
        0x00c3_6400, // Ceph
        0x0bd0_0bd0, // Lustre
        0x4750_4653, // GPFS
        0x1983_0326, // BeeGFS
        0xaad7_aaea, // PanFS
        0x0116_1970, // GFS2
        0x7461_636f, // OCFS2
        0x0102_1997, // 9P, as in WSL and QEMU
        0x786f_4256, // VirtualBox
        0xbacb_acbc, // VMware
        0x7c7c_6673, // Parallels
        0x7375_7245, // Coda
        0x6573_5546, // FUSE, which hides sshfs, virtiofs, GlusterFS and others
    ];
    rustix::fs::statfs(folder).is_ok_and(|info| REMOTE.contains(&(info.f_type as u32)))
}

#[cfg(target_os = "macos")]
fn is_remote(folder: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(folder).is_ok_and(|info| info.f_flags & MNT_LOCAL == 0)
}

#[cfg(windows)]
fn is_remote(folder: &Path) -> bool {
    winsafe::GetVolumePathName(&folder.to_string_lossy())
        .is_ok_and(|root| winsafe::GetDriveType(Some(&root)) == winsafe::co::DRIVE::REMOTE)
}

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
fn is_remote(_: &Path) -> bool {
    false
}
