//! `s3://bucket/key`, where the key can be a pattern: Terraform state where its backend keeps it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use aws_config::{Region, SdkConfig};
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_sdk_s3::Client;
use aws_sdk_s3::error::SdkError;
use futures::{StreamExt, stream};

use crate::clouds::CloudSettings;
use crate::clouds::aws::{self, S3};
use crate::exclude::{Exclusion, is_key_excluded};
use crate::files::{File, check_size, unreadable};
use crate::model::{Call, Glob, Problem, Provider, Time};

/// The cloud whose regions a bucket can be in.
pub const PROVIDER: Provider = Provider::Aws;

pub const LIST_OBJECTS: Call = Call(&S3.support("ListObjectsV2").allowed_by("ListBucket"));
pub const GET_OBJECT: Call = Call(&S3.support("GetObject"));

pub(super) const DOWNLOADS_AT_ONCE: usize = 8;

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

#[derive(Clone)]
pub(super) struct ListedObject {
    pub key: String,
    etag: Option<String>,
}

impl ListedObject {
    /// One that is asked for without a listing.
    pub fn unlisted(key: String) -> Self {
        Self { key, etag: None }
    }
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
        let route = Route { region: region.map(str::to_owned), ..Route::default() };
        let failed = |message| vec![Err(Problem::at(&self.to_string().into(), 0, message))];
        let bucket = match Connection::open(&route, settings).await {
            Ok(connection) => Bucket::new(&self.bucket, connection, known),
            Err(message) => return failed(message),
        };
        let is_one_key = !self.pattern.contains('*') && !self.pattern.is_empty() && !self.pattern.ends_with('/');
        if is_one_key {
            let read = bucket.get(&self.pattern).await;
            return vec![read.map(|file| File { named: true, ..file }).map_err(|unread| unread.problem)];
        }
        let listed = match bucket.list(self.prefix()).await {
            Ok(listed) => self.wanted(listed, exclusions),
            Err(message) => return failed(message),
        };
        let bucket = &bucket;
        let get = |object| async move { bucket.get_if_changed(&object).await.map_err(|unread| unread.problem) };
        stream::iter(listed).map(get).buffered(DOWNLOADS_AT_ONCE).collect().await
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

/// How a bucket is reached, where that is not as the operator's own settings have it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Route {
    /// Where to ask first.
    pub region: Option<String>,
    pub endpoint: Option<String>,
    pub profile: Option<String>,
    pub role_arn: Option<String>,
    pub external_id: Option<String>,
}

#[derive(Clone)]
pub(super) struct Connection {
    client: Client,
}

impl Connection {
    pub async fn open(route: &Route, settings: &CloudSettings) -> Result<Self, String> {
        let own_profile = settings.profile.clone().map(aws::Profile::First);
        let profile = route.profile.clone().map(aws::Profile::Only).or(own_profile);
        let mut config = aws::settings(profile, route.region.as_deref()).await;
        if config.region().is_none() {
            config = config.into_builder().region(Region::from_static("us-east-1")).build();
        }
        if let Some(arn) = &route.role_arn {
            config = with_role(config, arn, route.external_id.clone()).await?;
        }
        let has_other_endpoint = config.endpoint_url().is_some() || route.endpoint.is_some();
        let mut builder = aws_sdk_s3::config::Builder::from(&config).force_path_style(has_other_endpoint);
        if let Some(endpoint) = &route.endpoint {
            builder = builder.endpoint_url(endpoint);
        }
        Ok(Self { client: Client::from_conf(builder.build()) })
    }

    fn in_region(&self, region: &str) -> Client {
        Client::from_conf(self.client.config().to_builder().region(Region::new(region.to_owned())).build())
    }
}

async fn with_role(config: SdkConfig, arn: &str, external_id: Option<String>) -> Result<SdkConfig, String> {
    let keys = aws::assume_once(&config, arn, external_id).await.map_err(|failure| failure.message)?;
    Ok(config.into_builder().credentials_provider(SharedCredentialsProvider::new(keys)).build())
}

pub(super) struct Bucket<'a> {
    name: &'a str,
    connection: Connection,
    /// For the bucket's own region, once S3 has said that it is another.
    redirected: OnceLock<Client>,
    /// ETags by file name.
    known: &'a HashMap<Arc<str>, String>,
}

/// An object that could not be read.
pub(super) struct Unread {
    pub problem: Problem,
    pub is_absent: bool,
    pub is_denied: bool,
}

impl From<Problem> for Unread {
    fn from(problem: Problem) -> Self {
        Self { problem, is_absent: false, is_denied: false }
    }
}

impl<'a> Bucket<'a> {
    pub fn new(name: &'a str, connection: Connection, known: &'a HashMap<Arc<str>, String>) -> Self {
        Self { name, connection, redirected: OnceLock::new(), known }
    }

    fn file_name(&self, key: &str) -> Arc<str> {
        format!("s3://{}/{key}", self.name).into()
    }

    fn client(&self) -> &Client {
        self.redirected.get().unwrap_or(&self.connection.client)
    }

    fn client_in(&self, region: &str) -> &Client {
        self.redirected.get_or_init(|| self.connection.in_region(region))
    }

    pub async fn list(&self, prefix: &str) -> Result<Vec<ListedObject>, String> {
        let list = |client: &Client| {
            client.list_objects_v2().bucket(self.name).prefix(prefix).into_paginator().send().try_collect()
        };
        let mut pages = list(self.client()).await;
        if let Some(region) = redirection(&pages) {
            pages = list(self.client_in(region)).await;
        }
        let pages = pages.map_err(|error| aws::failure(LIST_OBJECTS, &error).message)?;
        let objects = pages.into_iter().flat_map(|page| page.contents.unwrap_or_default());
        Ok(objects.filter_map(|object| Some(ListedObject { key: object.key?, etag: object.e_tag })).collect())
    }

    pub async fn get_if_changed(&self, object: &ListedObject) -> Result<File, Unread> {
        let name = self.file_name(&object.key);
        if object.etag.is_some() && self.known.get(&name) == object.etag.as_ref() {
            return Ok(File::fetched(name, Arc::default(), object.etag.clone()));
        }
        self.get(&object.key).await
    }

    /// An object that has not changed comes with its ETag and no content.
    async fn get(&self, key: &str) -> Result<File, Unread> {
        let name = self.file_name(key);
        let known_etag = self.known.get(&name).cloned();
        let get = |client: &Client| {
            client.get_object().bucket(self.name).key(key).set_if_none_match(known_etag.clone()).send()
        };
        let mut answer = get(self.client()).await;
        if let Some(region) = redirection(&answer) {
            answer = get(self.client_in(region)).await;
        }
        let object = match answer {
            Ok(object) => object,
            Err(error) if status(&error) == Some(304) => return Ok(File::fetched(name, Arc::default(), known_etag)),
            Err(error) => {
                return Err(Unread {
                    problem: Problem::at(&name, 0, aws::failure(GET_OBJECT, &error).message),
                    is_absent: error.as_service_error().is_some_and(|error| error.is_no_such_key()),
                    is_denied: status(&error) == Some(403),
                });
            }
        };
        check_size(object.content_length.unwrap_or(0) as u64).map_err(|error| unreadable(&name, &error))?;
        let written_at = object.last_modified.and_then(|time| Time::from_timestamp(time.secs(), 0));
        match object.body.collect().await {
            Ok(body) => Ok(File { written_at, ..File::fetched(name, body.to_vec().into(), object.e_tag) }),
            Err(error) => Err(Problem::at(&name, 0, format!("was cut short: {error}")).into()),
        }
    }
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
