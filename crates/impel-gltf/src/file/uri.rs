//! The files that a model names. None may lie outside its folder, or on a network.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::{fs, io};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use impel::Loader;
use impel::internal::limits;

use crate::error::Error;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The bytes that a URI stands for, or why they cannot be had.
pub fn read(uri: &str, loader: &dyn Loader) -> Result<Vec<u8>, String> {
    if is_data(uri) {
        let data = uri.split_once(";base64,").and_then(|(_, data)| BASE64.decode(data).ok());
        return data.ok_or_else(|| "its embedded data is not valid base64; export the model again".into());
    }
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let shown: String = path.chars().take(200).collect();
    let mut depth = 0_i32;
    let climbs_out = path.split('/').any(|part| {
        depth += i32::from(!matches!(part, "" | "." | "..")) - i32::from(part == "..");
        depth < 0
    });
    if climbs_out || path.starts_with('/') || path.split('/').next().is_some_and(|first| first.contains(':')) {
        return Err(format!("{shown} is outside the model's folder; put the file beside the model, or export a .glb"));
    }
    loader.read(&path).map_err(|why| format!("cannot read {shown}: {why}"))
}

/// Reads files in one folder and below it, and notes which.
#[derive(Debug)]
pub struct Folder {
    root: PathBuf,
    pub read: RefCell<Vec<PathBuf>>,
}

impl Folder {
    /// A model's bytes, and the folder that it is in.
    pub fn open(model: &Path) -> Result<(Vec<u8>, Self), Error> {
        let folder = model.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let opened = whole_file(model).and_then(|bytes| Ok((bytes, folder.canonicalize()?)));
        let (bytes, root) = opened.map_err(|error| Error(cause(&error)))?;
        Ok((bytes, Self { root, read: RefCell::new(vec![model.into()]) }))
    }
}

impl Loader for Folder {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let path = self.root.join(path).canonicalize().map_err(|error| cause(&error))?;
        if !path.starts_with(&self.root) {
            return Err("it links to a place outside the model's folder; copy the file there".into());
        }
        self.read.borrow_mut().push(path.clone());
        whole_file(&path).map_err(|error| cause(&error))
    }
}

fn whole_file(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path)? {
        about if !about.is_file() => Err(io::Error::other("it is a folder or a device, not a file")),
        about if about.len() > limits::MODEL_BYTES as u64 => Err(io::Error::other("it is over the limit of 4 GiB")),
        _ => fs::read(path),
    }
}

fn cause(error: &io::Error) -> String {
    if error.kind() == io::ErrorKind::NotFound { "there is no such file".into() } else { error.to_string() }
}
