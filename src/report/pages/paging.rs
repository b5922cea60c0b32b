//! One page of a long list, and the links to the others.

use super::link::Link;

pub struct Paged<T> {
    pub items: Vec<T>,
    /// The items on all pages.
    pub total: usize,
    pub pager: Pager,
}

pub struct Pager {
    /// Counts from 1.
    pub page: usize,
    pub pages: usize,
    list: Link,
}

impl<T> Paged<T> {
    /// The page that `request` asks for, or else the last. It holds no more than one page at a time.
    pub fn of(all: impl IntoIterator<Item = T>, request: &Link, page_size: usize) -> Self {
        let wanted = request.get("page").and_then(|page| page.parse().ok()).unwrap_or(1_usize).max(1);
        let mut items = Vec::new();
        let mut total = 0;
        for item in all {
            if total / page_size < wanted {
                if total % page_size == 0 {
                    items.clear();
                }
                items.push(item);
            }
            total += 1;
        }
        let pages = total.div_ceil(page_size).max(1);
        Self { items, total, pager: Pager { page: wanted.min(pages), pages, list: request.clone() } }
    }

    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Paged<U> {
        Paged { items: self.items.into_iter().map(change).collect(), total: self.total, pager: self.pager }
    }
}

impl Pager {
    pub(super) fn first(&self) -> Link {
        self.list.without("page")
    }

    pub(super) fn previous(&self) -> Link {
        self.list.with("page", self.page - 1)
    }

    pub(super) fn next(&self) -> Link {
        self.list.with("page", self.page + 1)
    }

    pub(super) fn last(&self) -> Link {
        self.list.with("page", self.pages)
    }
}
