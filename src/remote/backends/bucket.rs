//! The `s3` backend: a root's workspaces, and the state of each.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use futures::{StreamExt, stream};
use reqwest::Url;
use tokio::sync::OnceCell;

use super::allowed::{self, lies_under};
use super::{Access, variable};
use crate::formats::{DEFAULT_WORKSPACE, S3Backend, StateAnswer, StateRequest, WorkspaceState};
use crate::remote::s3::{Bucket, Connection, DOWNLOADS_AT_ONCE, ListedObject, Route};

/// Works each value out once, however many roots ask for it at the same time.
struct Shared<Key, Value>(Mutex<HashMap<Key, Arc<OnceCell<Value>>>>);

impl<Key: Eq + Hash, Value> Shared<Key, Value> {
    fn cell(&self, key: Key) -> Arc<OnceCell<Value>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone()
    }
}

#[derive(PartialEq, Eq, Hash)]
struct ListingKey {
    route: Route,
    bucket: String,
    prefix: String,
}

type Listed = Result<Arc<[ListedObject]>, String>;

/// Roots mostly share a bucket, and so their credentials and the listing of their workspaces.
pub struct Buckets<'a> {
    access: &'a Access<'a>,
    connections: Shared<Route, Result<Connection, String>>,
    listings: Shared<ListingKey, Listed>,
}

/// One root's way into its bucket.
struct Visit<'a> {
    backend: &'a S3Backend,
    route: Route,
    bucket: Bucket<'a>,
}

impl<'a> Buckets<'a> {
    pub fn new(access: &'a Access<'a>) -> Self {
        Self { access, connections: Shared(Mutex::default()), listings: Shared(Mutex::default()) }
    }

    pub async fn fetch(&self, backend: &S3Backend, request: &StateRequest) -> Result<StateAnswer, String> {
        let route = self.route(backend)?;
        let unused = unused_credentials(backend, &route);
        let cell = self.connections.cell(route.clone());
        let connection = cell.get_or_init(|| Connection::open(&route, self.access.clouds)).await;
        let connection = connection.clone().map_err(|why| why + &unused)?;
        let visit = Visit { backend, route, bucket: Bucket::new(&backend.bucket, connection, &request.known) };

        let (objects, failure) = match self.workspaces(&visit, request).await {
            Ok(objects) => (objects, None),
            Err(why) => (vec![ListedObject::unlisted(backend.key.clone())], Some(why)),
        };
        let states = stream::iter(objects).map(|object| self.state(&visit, request, object));
        let states: Vec<Option<WorkspaceState>> = states.buffered(DOWNLOADS_AT_ONCE).collect().await;
        let mut states = Vec::from_iter(states.into_iter().flatten());

        if let Some(why) = &failure
            && states.iter().all(|state| state.file.is_err())
        {
            return Err(format!("{why}{unused}"));
        }
        for problem in states.iter_mut().filter_map(|state| state.file.as_mut().err()) {
            problem.message += &unused;
        }
        let failure = failure.map(|why| {
            format!("its workspaces cannot be listed: {why}, or name them in the source's `workspaces`{unused}")
        });
        Ok(StateAnswer { states, failure })
    }

    /// A profile or a role that is not allowed is left out, since our own credentials may read the bucket too. An
    /// endpoint cannot be: at another one, the same name is someone else's bucket.
    fn route(&self, backend: &S3Backend) -> Result<Route, String> {
        let allowed = self.access.allowed;
        if let Some(endpoint) = &backend.endpoint {
            let url = Url::parse(endpoint).map_err(|_| "its endpoint is not a URL")?;
            let own = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"].into_iter().filter_map(variable);
            let is_own = own.filter_map(|own| Url::parse(&own).ok()).any(|own| lies_under(&url, &own));
            if !is_own && !allowed.has_address(&url) {
                let cure = allowed::cure("allow_addresses", &url.origin().ascii_serialization());
                return Err(format!("an endpoint that a repository names is not used unless you allow it; {cure}"));
            }
        }
        Ok(Route {
            region: backend.region.clone().or(self.access.region.map(str::to_owned)),
            endpoint: backend.endpoint.clone(),
            profile: backend.profile.clone().filter(|name| allowed.has_profile(name)),
            role_arn: backend.role_arn.clone().filter(|arn| allowed.has_role(arn)),
            external_id: backend.external_id.clone(),
        })
    }

    /// The objects that may be states. The default workspace's is among them whether or not it exists.
    async fn workspaces(&self, visit: &Visit<'_>, request: &StateRequest) -> Result<Vec<ListedObject>, String> {
        let backend = visit.backend;
        if let Some(names) = request.workspaces.names() {
            return Ok(names.iter().map(|name| ListedObject::unlisted(backend.key_of(name))).collect());
        }
        let listed = self.list(visit, backend.workspaces_prefix()).await?;
        let is_of_another = |key: &str| backend.workspace_of(key).is_some_and(|name| name != DEFAULT_WORKSPACE);
        let mut objects = vec![ListedObject::unlisted(backend.key.clone())];
        objects.extend(listed.iter().filter(|object| is_of_another(&object.key)).cloned());
        Ok(objects)
    }

    async fn list(&self, visit: &Visit<'_>, prefix: String) -> Listed {
        let bucket = visit.backend.bucket.clone();
        let cell = self.listings.cell(ListingKey { route: visit.route.clone(), bucket, prefix: prefix.clone() });
        cell.get_or_init(|| async { visit.bucket.list(&prefix).await.map(Arc::from) }).await.clone()
    }

    /// `None` if the workspace is not wanted, or has no state.
    async fn state(&self, visit: &Visit<'_>, request: &StateRequest, object: ListedObject) -> Option<WorkspaceState> {
        let workspace = visit.backend.workspace_of(&object.key).filter(|name| request.workspaces.includes(name))?;
        let file = match visit.bucket.get_if_changed(&object).await {
            Ok(file) => Ok(file),
            Err(unread) if unread.is_absent => return None,
            // Where listing is allowed only under some prefixes, S3 denies the read of a key that does not exist.
            Err(unread) if unread.is_denied && self.lacks(visit, &object.key).await => return None,
            Err(unread) => Err(unread.problem),
        };
        Some(WorkspaceState { workspace: workspace.into(), file })
    }

    async fn lacks(&self, visit: &Visit<'_>, key: &str) -> bool {
        self.list(visit, key.into()).await.is_ok_and(|listed| listed.iter().all(|object| object.key != key))
    }
}

/// What to add to an error, if the backend names credentials that were not used.
fn unused_credentials(backend: &S3Backend, route: &Route) -> String {
    let mut text = String::new();
    if let (Some(name), None) = (&backend.profile, &route.profile) {
        text += &format!(". The backend's profile was not used; {}", allowed::cure("allow_profiles", name));
    }
    if let (Some(arn), None) = (&backend.role_arn, &route.role_arn) {
        text += &format!(". The backend's role was not used; {}", allowed::cure("allow_roles", arn));
    }
    text
}
