//! The buttons in every page's header. They depend on the request, and not on what the page shows.

use std::any::Any;

use askama::Template;

#[derive(Clone, Copy, Default)]
pub struct Controls {
    /// Scan now was pressed on this page, and that scan has not ended.
    pub is_scanning: bool,
    pub can_sign_out: bool,
}

impl Controls {
    pub fn render_around(self, page: &impl Template) -> String {
        let values: [(&str, &dyn Any); 2] = [("is_scanning", &self.is_scanning), ("can_sign_out", &self.can_sign_out)];
        page.render_with_values(&values).expect("what pages show cannot fail to format")
    }
}
