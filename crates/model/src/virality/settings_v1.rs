//! The settings as version 1 of a model stores them, so that [`Settings`] itself is free to gain fields.

use groundswell_core::Micros;
use groundswell_dataset::Settings;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Frozen. A new field of [`Settings`] takes its default in a model of this version.
type Stored = (u32, u64, Option<f64>, Micros, u32, bool, Vec<u32>, Vec<String>, bool, bool, bool);

pub(super) fn serialize<Out: Serializer>(
    settings: &Option<Settings>,
    out: Out,
) -> Result<Out::Ok, Out::Error> {
    let stored = |it: Settings| -> Stored {
        (
            it.predict_at,
            it.viral_at,
            it.viral_top,
            it.horizon_micros,
            it.heavy_at,
            it.keep_persistent,
            it.sweep,
            it.geographies,
            it.infer_geography,
            it.largest_scc,
            it.weng_protocol,
        )
    };
    settings.clone().map(stored).serialize(out)
}

#[allow(clippy::needless_update, reason = "for the fields that are yet to come")]
pub(super) fn deserialize<'de, In: Deserializer<'de>>(stored: In) -> Result<Option<Settings>, In::Error> {
    Ok(Option::<Stored>::deserialize(stored)?.map(|it| Settings {
        predict_at: it.0,
        viral_at: it.1,
        viral_top: it.2,
        horizon_micros: it.3,
        heavy_at: it.4,
        keep_persistent: it.5,
        sweep: it.6,
        geographies: it.7,
        infer_geography: it.8,
        largest_scc: it.9,
        weng_protocol: it.10,
        ..Settings::default()
    }))
}
