//! The UTM presets that a team shares.

use crate::{
    Error, Result,
    model::{text::fold, utm::UtmPreset},
    store::{Store, sql::sql},
};

impl Store {
    pub async fn utm_presets(&self) -> Result<Vec<UtmPreset>> {
        let select = sql!("SELECT name, parameters FROM utm_presets ORDER BY name_folded");
        let preset = |(name, json): (String, String)| {
            Ok(UtmPreset { name, values: serde_json::from_str(&json).map_err(Error::internal)? })
        };
        select.all(&self.quick).await?.into_iter().map(preset).collect()
    }

    /// Adds a preset, or replaces the one that has its name in any letter case.
    pub async fn save_utm_preset(&self, preset: &UtmPreset) -> Result<()> {
        let json = serde_json::to_string(&preset.values).map_err(Error::internal)?;
        let save = "INSERT INTO utm_presets (name_folded, name, parameters) VALUES (?, ?, ?)
            ON CONFLICT (name_folded) DO UPDATE SET name = excluded.name, parameters = excluded.parameters";
        sql!(save, fold(&preset.name), &preset.name, json).run(&self.writer).await.map(drop)
    }

    pub async fn remove_utm_preset(&self, name: &str) -> Result<()> {
        let remove = sql!("DELETE FROM utm_presets WHERE name_folded = ?", fold(name));
        remove.run(&self.writer).await.map(drop)
    }
}
