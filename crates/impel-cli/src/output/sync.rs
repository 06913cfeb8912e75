//! Waits for a file's bytes to reach the disk, where the file system can say.

use std::fs::File;
use std::io;

/// On macOS, `sync_data` asks the drive to empty its own cache, which a network share cannot do. A plain `fsync` still
/// sends the bytes and reports a full disk. Where that too is missing, the bytes are written all the same.
pub fn sync(file: &File) -> io::Result<()> {
    first_supported(&[
        &|| file.sync_data(),
        #[cfg(unix)]
        &|| Ok(rustix::fs::fsync(file)?),
    ])
}

fn first_supported(ways: &[&dyn Fn() -> io::Result<()>]) -> io::Result<()> {
    ways.iter().map(|way| way()).find(|outcome| !outcome.as_ref().is_err_and(is_unsupported)).unwrap_or(Ok(()))
}

fn is_unsupported(error: &io::Error) -> bool {
    // On macOS, ENOTSUP is not the same number as EOPNOTSUPP.
    #[cfg(unix)]
    let codes = {
        use rustix::io::Errno;
        [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOTTY].map(Errno::raw_os_error)
    };
    // Windows's ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED.
    #[cfg(not(unix))]
    let codes = [1, 50];
    error.kind() == io::ErrorKind::Unsupported || error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

#[cfg(all(test, unix))]
mod tests {
    use rustix::io::Errno;

    use super::first_supported;

    #[test]
    fn only_a_true_failure_costs_the_output() {
        let outcome = |first: Errno, second: Errno| first_supported(&[&|| Err(first.into()), &|| Err(second.into())]);
        assert!(outcome(Errno::NOTSUP, Errno::INVAL).is_ok());
        assert!(outcome(Errno::NOTSUP, Errno::NOSPC).is_err());
        assert!(outcome(Errno::IO, Errno::NOTSUP).is_err());
    }
}
