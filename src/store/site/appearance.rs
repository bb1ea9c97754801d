//! The operator's name, colour, links and logo.

use crate::{
    Error, Result,
    model::site::{Appearance, Logo},
    store::{Change, Store, sql::sql},
};

impl Store {
    pub async fn appearance(&self) -> Result<(Appearance, Option<Logo>)> {
        let row = sql!("SELECT settings, logo FROM appearance").optional(&self.quick).await?;
        let (settings, logo): (Option<String>, Option<Vec<u8>>) = row.unwrap_or_default();
        let settings = serde_json::from_str(settings.as_deref().unwrap_or("{}"));
        Ok((settings.map_err(Error::internal)?, logo.map(Logo::new)))
    }

    pub async fn save_appearance(&self, appearance: &Appearance) -> Result<()> {
        let json = serde_json::to_string(appearance).map_err(Error::internal)?;
        let save = "INSERT INTO appearance (id, settings) VALUES (1, ?)
                    ON CONFLICT (id) DO UPDATE SET settings = excluded.settings";
        self.change(sql!(save, json), Change::Site).await.map(drop)
    }

    pub async fn save_logo(&self, logo: Option<&Logo>) -> Result<()> {
        let save = "INSERT INTO appearance (id, logo) VALUES (1, ?)
                    ON CONFLICT (id) DO UPDATE SET logo = excluded.logo";
        self.change(sql!(save, logo.map(|logo| &*logo.png)), Change::Site).await.map(drop)
    }
}
