//! `s3://bucket/key`, where the key can be a pattern: Terraform state where its backend keeps it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use aws_config::{Region, SdkConfig};
use aws_sdk_s3::Client;
use aws_sdk_s3::error::{ProvideErrorMetadata, SdkError};
use futures::{StreamExt, stream};

use crate::clouds::aws::{self, failure};
use crate::clouds::legacy::Call;
use crate::exclude::{Exclusion, is_key_excluded};
use crate::files::{File, check_size, unreadable};
use crate::model::{Glob, Problem, Provider};

/// The cloud whose regions a bucket can be in.
pub const PROVIDER: Provider = Provider::Aws;

/// The usual credentials, with this profile first, for [`Objects::fetch`].
pub async fn config(profile: Option<String>, region: Option<&str>) -> SdkConfig {
    aws::settings(profile.map(aws::Profile::First), region).await
}

#[derive(Clone, Debug)]
pub struct Objects {
    pub bucket: String,
    /// A key, a pattern with `*`, or a folder that ends in `/`.
    pub pattern: String,
}

impl std::fmt::Display for Objects {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "s3://{}/{}", self.bucket, self.pattern)
    }
}

fn client(config: &SdkConfig, region: Option<&str>) -> Client {
    let region = region
        .map(|region| Region::new(region.to_owned()))
        .or(config.region().cloned())
        .unwrap_or(Region::from_static("us-east-1"));
    let builder =
        aws_sdk_s3::config::Builder::from(config).region(region).force_path_style(config.endpoint_url().is_some());
    Client::from_conf(builder.build())
}

/// The bucket's region, if the request went to another.
fn elsewhere<T, E>(result: &Result<T, SdkError<E>>) -> Option<&str> {
    let response =
        result.as_ref().err()?.raw_response().filter(|response| [301, 400].contains(&response.status().as_u16()))?;
    response.headers().get("x-amz-bucket-region")
}

fn failed<E: ProvideErrorMetadata + std::error::Error + 'static>(
    name: &Arc<str>,
    call: Call,
    error: &SdkError<E>,
) -> Problem {
    Problem::at(name, 0, failure(call, error).message)
}

impl Objects {
    /// `known` has the ETag of each object that need not be sent again.
    pub async fn fetch(
        &self,
        config: &SdkConfig,
        known: &HashMap<Arc<str>, String>,
        exclusions: &[Exclusion],
    ) -> Vec<Result<File, Problem>> {
        let mut s3 = client(config, None);
        let is_pattern = self.pattern.contains('*') || self.pattern.is_empty() || self.pattern.ends_with('/');
        if !is_pattern {
            return vec![self.get(config, s3, self.pattern.clone(), true, known).await];
        }
        let mut listed = match self.list(config, &mut s3).await {
            Ok(listed) => listed,
            Err(problem) => return vec![Err(problem)],
        };
        let prefix = self.pattern.split('*').next().unwrap_or_default();
        let folder = &prefix[..prefix.rfind('/').map_or(0, |at| at + 1)];
        listed.retain(|(key, _)| !is_key_excluded(exclusions, Path::new(folder), Path::new(&key[folder.len()..])));
        let fetch = |(key, etag): (String, Option<String>)| {
            let (name, s3) = (self.name(&key), s3.clone());
            async move {
                match etag.filter(|etag| known.get(&name) == Some(etag)) {
                    Some(etag) => Ok(File::fetched(name, Arc::default(), Some(etag))),
                    None => self.get(config, s3, key, false, known).await,
                }
            }
        };
        stream::iter(listed).map(fetch).buffered(8).collect().await
    }

    fn name(&self, key: &str) -> Arc<str> {
        format!("s3://{}/{key}", self.bucket).into()
    }

    /// Keys and ETags.
    async fn list(&self, config: &SdkConfig, s3: &mut Client) -> Result<Vec<(String, Option<String>)>, Problem> {
        let (prefix, whole) = self
            .pattern
            .split_once('*')
            .map_or((self.pattern.as_str(), format!("{}*", self.pattern)), |(prefix, _)| {
                (prefix, self.pattern.clone())
            });
        let list = |s3: &Client| {
            s3.list_objects_v2().bucket(&self.bucket).prefix(prefix).into_paginator().send().try_collect()
        };
        let mut pages = list(s3).await;
        if let Some(region) = elsewhere(&pages) {
            *s3 = client(config, Some(region));
            pages = list(s3).await;
        }
        let (glob, pages) =
            (Glob::new(&whole), pages.map_err(|error| failed(&self.to_string().into(), Call::ListObjects, &error))?);
        let is_wanted = |key: &str| {
            let extension = Path::new(key)
                .extension()
                .map_or(String::new(), |extension| extension.to_string_lossy().to_lowercase());
            glob.matches(key)
                && !key.ends_with('/')
                && (extension == "state" || crate::formats::EXTENSIONS.contains(&&*extension))
        };
        let objects = pages.iter().flat_map(|page| page.contents());
        Ok(objects
            .filter_map(|object| Some((object.key.clone().filter(|key| is_wanted(key))?, object.e_tag.clone())))
            .collect())
    }

    async fn get(
        &self,
        config: &SdkConfig,
        s3: Client,
        key: String,
        named: bool,
        known: &HashMap<Arc<str>, String>,
    ) -> Result<File, Problem> {
        let name = self.name(&key);
        let get = |s3: Client| {
            s3.get_object().bucket(&self.bucket).key(&key).set_if_none_match(known.get(&name).cloned()).send()
        };
        let mut answer = get(s3).await;
        if let Some(region) = elsewhere(&answer) {
            answer = get(client(config, Some(region))).await;
        }
        let (bytes, etag) = match answer {
            Err(error) if error.raw_response().is_some_and(|response| response.status().as_u16() == 304) => {
                (Arc::default(), known.get(&name).cloned())
            }
            Err(error) => return Err(failed(&name, Call::GetObject, &error)),
            Ok(object) => {
                check_size(object.content_length.unwrap_or(0) as u64).map_err(|error| unreadable(&name, &error))?;
                let body = object
                    .body
                    .collect()
                    .await
                    .map_err(|error| Problem::at(&name, 0, format!("was cut short: {error}")))?;
                (body.to_vec().into(), object.e_tag)
            }
        };
        Ok(File { named, ..File::fetched(name, bytes, etag) })
    }
}
