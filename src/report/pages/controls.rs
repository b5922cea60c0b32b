//! The buttons in every page's header, and its way to reload. They depend on the request, and not on what the page shows.

use std::any::Any;

use askama::Template;

#[derive(Clone, Default)]
pub struct Controls {
    /// Scan now was pressed on this page, and that scan has not ended.
    pub is_scanning: bool,
    pub can_sign_out: bool,
    /// What a `Refresh` that reloads this page says.
    pub refresh: String,
}

impl Controls {
    pub fn render_around(&self, page: &impl Template) -> String {
        let values: [(&str, &dyn Any); 3] =
            [("is_scanning", &self.is_scanning), ("can_sign_out", &self.can_sign_out), ("refresh", &self.refresh)];
        page.render_with_values(&values).expect("what pages show cannot fail to format")
    }
}
