//! Files, folders and archives into specifications. A file's layout is told by its content.

mod archive;
mod crd;
mod entries;
mod grouping;
mod json_schema;
mod provider_schemas;
mod registry;
mod resource_types;
mod text;

use std::sync::Arc;

use rayon::prelude::*;

use super::{Family, Spec, sort_versions};
use crate::document;
use crate::files::{File, Input};
use crate::model::Problem;
pub use archive::MAX_MIB;

pub const EXTENSIONS: &[&str] = &["json", "yaml", "yml", "gz", "zip"];
const ACCEPTED: &str = "give CloudFormation's resource specification or registry schemas, Kubernetes CRDs, \
    ROS resource types, or what `terraform providers schema -json` prints after `terraform init`";

/// A specification, or a part of one, as a file holds it. Its version is empty if the file gives none.
struct FileSpec {
    file: Arc<str>,
    spec: Spec,
}

/// The versions in a file or folder, oldest first where their names say.
pub fn versions(input: &Input) -> Result<Vec<Spec>, Problem> {
    let by_file: Vec<Vec<FileSpec>> =
        input.files(EXTENSIONS).into_par_iter().map(|file| in_file(&file?)).collect::<Result<_, _>>()?;
    let mut specs = Vec::new();
    let mut unversioned = Vec::new();
    for found in by_file.into_iter().flatten() {
        if found.spec.types.is_empty() {
            return Err(Problem::at(&found.file, 0, "is a specification with no types, so download it again"));
        }
        if found.spec.version.is_empty() {
            unversioned.push(found);
        } else {
            specs.push(found.spec);
        }
    }
    for &family in Family::ALL {
        let parts: Vec<&FileSpec> = unversioned.iter().filter(|part| part.spec.family == family).collect();
        specs.extend(grouping::into_versions(&input.name(), &parts));
    }
    if specs.is_empty() {
        return Err(Problem::at(&input.name(), 0, format!("holds no specification; {ACCEPTED}")));
    }
    sort_versions(&mut specs);
    Ok(specs)
}

/// For an input that must hold just one version. The error follows the input's name in a message.
pub fn only_one(specs: Vec<Spec>) -> Result<Spec, String> {
    match <[Spec; 1]>::try_from(specs) {
        Ok([spec]) => Ok(spec),
        Err(several) => {
            let versions: Vec<&str> = several.iter().map(|spec| spec.version.as_str()).collect();
            Err(format!("holds several versions ({}); name one of them", versions.join(", ")))
        }
    }
}

fn in_file(file: &File) -> Result<Vec<FileSpec>, Problem> {
    let bytes = file.read()?;
    let specs = match archive::unpack(&bytes).map_err(|why| Problem::at(&file.name, 0, why))? {
        Some(archive) => in_archive(&file.name, archive)?,
        None => text::read(&file.name, &document::decode(&bytes))?,
    };
    Ok(specs.into_iter().map(|spec| FileSpec { file: file.name.clone(), spec }).collect())
}

fn in_archive(name: &Arc<str>, archive: archive::Archive) -> Result<Vec<Spec>, Problem> {
    let in_member = |member: archive::PackedFile| {
        let name = match member.name {
            Some(member) => format!("{name}/{member}").into(),
            None => name.clone(),
        };
        text::read(&name, &document::decode(&member.content))
    };
    let by_member: Vec<Vec<Spec>> = archive.members.into_par_iter().map(in_member).collect::<Result<_, _>>()?;
    let dated = |spec: Spec| Spec { date: spec.date.or_else(|| archive.date.clone()), ..spec };
    Ok(by_member.into_iter().flatten().map(dated).collect())
}
