//! The formats in which links and clicks are exported.

use super::named::named_enum;

named_enum! {
    #[derive(Default)]
    ExportFormat {
        #[default]
        Csv = "csv",
        JsonLines = "jsonl",
    }
}

impl ExportFormat {
    /// The `Content-Type` and `Content-Disposition` of a download of `what`, such as `links`.
    pub fn download_headers(self, what: &str) -> [(&'static str, String); 2] {
        let kind = if self == Self::Csv { "text/csv; charset=utf-8" } else { "application/jsonl" };
        let disposition = format!("attachment; filename=\"snowlink-{what}.{self}\"");
        [("content-type", kind.into()), ("content-disposition", disposition)]
    }
}
