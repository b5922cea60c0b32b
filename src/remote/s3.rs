//! `s3://bucket/key`, where the key can be a pattern: Terraform state where its backend keeps it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use aws_config::{Region, SdkConfig};
use aws_sdk_s3::Client;
use aws_sdk_s3::error::SdkError;
use futures::{StreamExt, stream};

use crate::clouds::CloudSettings;
use crate::clouds::aws::{self, S3};
use crate::exclude::{Exclusion, is_key_excluded};
use crate::files::{File, check_size, unreadable};
use crate::model::{Call, Glob, Problem, Provider};

/// The cloud whose regions a bucket can be in.
pub const PROVIDER: Provider = Provider::Aws;

pub const LIST_OBJECTS: Call = Call(&S3.support("ListObjectsV2").allowed_by("ListBucket"));
pub const GET_OBJECT: Call = Call(&S3.support("GetObject"));

const DOWNLOADS_AT_ONCE: usize = 8;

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

struct ListedObject {
    key: String,
    etag: Option<String>,
}

impl Objects {
    /// `region` is where to ask first, and `known` has the ETag of each object that need not be sent again.
    pub async fn fetch(
        &self,
        settings: &CloudSettings,
        region: Option<&str>,
        known: &HashMap<Arc<str>, String>,
        exclusions: &[Exclusion],
    ) -> Vec<Result<File, Problem>> {
        let config = aws::settings(settings.profile.clone().map(aws::Profile::First), region).await;
        let mut bucket = Bucket { name: &self.bucket, client: client(&config, None), config, known };
        let is_one_key = !self.pattern.contains('*') && !self.pattern.is_empty() && !self.pattern.ends_with('/');
        if is_one_key {
            return vec![bucket.get(&self.pattern).await.map(|file| File { named: true, ..file })];
        }
        let listed = match bucket.list(self.prefix()).await {
            Ok(listed) => self.wanted(listed, exclusions),
            Err(message) => return vec![Err(Problem::at(&self.to_string().into(), 0, message))],
        };
        stream::iter(listed).map(|object| bucket.get_if_changed(object)).buffered(DOWNLOADS_AT_ONCE).collect().await
    }

    /// What every matching key starts with.
    fn prefix(&self) -> &str {
        self.pattern.split('*').next().unwrap_or_default()
    }

    fn wanted(&self, mut listed: Vec<ListedObject>, exclusions: &[Exclusion]) -> Vec<ListedObject> {
        let pattern = if self.pattern.contains('*') { self.pattern.clone() } else { format!("{}*", self.pattern) };
        let glob = Glob::new(&pattern);
        let prefix = self.prefix();
        let folder = &prefix[..prefix.rfind('/').map_or(0, |slash| slash + 1)];
        listed.retain(|ListedObject { key, .. }| {
            glob.matches(key)
                && can_hold_declarations(key)
                && !is_key_excluded(exclusions, Path::new(folder), Path::new(&key[folder.len()..]))
        });
        listed
    }
}

fn can_hold_declarations(key: &str) -> bool {
    let extension = Path::new(key).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    !key.ends_with('/') && (extension == "state" || crate::formats::extensions().contains(&extension.as_str()))
}

struct Bucket<'a> {
    name: &'a str,
    config: SdkConfig,
    client: Client,
    /// ETags by file name.
    known: &'a HashMap<Arc<str>, String>,
}

impl Bucket<'_> {
    fn file_name(&self, key: &str) -> Arc<str> {
        format!("s3://{}/{key}", self.name).into()
    }

    /// If the bucket is in another region, this and all later requests go there.
    async fn list(&mut self, prefix: &str) -> Result<Vec<ListedObject>, String> {
        let list = |client: &Client| {
            client.list_objects_v2().bucket(self.name).prefix(prefix).into_paginator().send().try_collect()
        };
        let mut pages = list(&self.client).await;
        if let Some(region) = redirection(&pages) {
            self.client = client(&self.config, Some(region));
            pages = list(&self.client).await;
        }
        let pages = pages.map_err(|error| aws::failure(LIST_OBJECTS, &error).message)?;
        let objects = pages.into_iter().flat_map(|page| page.contents.unwrap_or_default());
        Ok(objects.filter_map(|object| Some(ListedObject { key: object.key?, etag: object.e_tag })).collect())
    }

    async fn get_if_changed(&self, object: ListedObject) -> Result<File, Problem> {
        let name = self.file_name(&object.key);
        if object.etag.is_some() && self.known.get(&name) == object.etag.as_ref() {
            return Ok(File::fetched(name, Arc::default(), object.etag));
        }
        Ok(File { named: false, ..self.get(&object.key).await? })
    }

    /// An object that has not changed comes with its ETag and no content.
    async fn get(&self, key: &str) -> Result<File, Problem> {
        let name = self.file_name(key);
        let known_etag = self.known.get(&name).cloned();
        let get = |client: &Client| {
            client.get_object().bucket(self.name).key(key).set_if_none_match(known_etag.clone()).send()
        };
        let mut answer = get(&self.client).await;
        if let Some(region) = redirection(&answer) {
            answer = get(&client(&self.config, Some(region))).await;
        }
        let object = match answer {
            Ok(object) => object,
            Err(error) if status(&error) == Some(304) => return Ok(File::fetched(name, Arc::default(), known_etag)),
            Err(error) => return Err(Problem::at(&name, 0, aws::failure(GET_OBJECT, &error).message)),
        };
        check_size(object.content_length.unwrap_or(0) as u64).map_err(|error| unreadable(&name, &error))?;
        match object.body.collect().await {
            Ok(body) => Ok(File::fetched(name, body.to_vec().into(), object.e_tag)),
            Err(error) => Err(Problem::at(&name, 0, format!("was cut short: {error}"))),
        }
    }
}

fn client(config: &SdkConfig, region: Option<&str>) -> Client {
    let region = match region {
        Some(region) => Region::new(region.to_owned()),
        None => config.region().cloned().unwrap_or(Region::from_static("us-east-1")),
    };
    let builder =
        aws_sdk_s3::config::Builder::from(config).region(region).force_path_style(config.endpoint_url().is_some());
    Client::from_conf(builder.build())
}

fn status<E>(error: &SdkError<E>) -> Option<u16> {
    Some(error.raw_response()?.status().as_u16())
}

/// The bucket's region, if the request went to another.
fn redirection<T, E>(result: &Result<T, SdkError<E>>) -> Option<&str> {
    let error = result.as_ref().err()?;
    match status(error)? {
        301 | 400 => error.raw_response()?.headers().get("x-amz-bucket-region"),
        _ => None,
    }
}
