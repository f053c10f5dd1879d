//! The charts that more than one page or section draws.

use groundswell_study::Quartiles;

use super::{Chart, Scale, Series};

/// The share of hashtags that took off against the probability that was forecast, beside the diagonal.
pub fn calibration_chart(model: &str, points: Vec<(f64, f64)>, scale: Scale) -> Chart<'static> {
    Chart {
        title: "Calibration",
        x_title: "Probability forecast",
        y_title: "Share that took off",
        series: vec![
            Series::new("Perfect", "grey dotted", [(0.0, 0.0), (1.0, 1.0)]),
            Series::new(model, "red dots", points),
        ],
        x: scale.clone(),
        y: scale,
    }
}

/// Conductance against the post number.
pub fn conductance_chart(title: &'static str, posts: &[u32], series: Vec<Series>) -> Chart<'static> {
    Chart {
        title,
        x_title: "Post number",
        y_title: "Conductance",
        x: Scale::posts(posts),
        y: Scale::linear(series.iter().flat_map(Series::heights)),
        series,
    }
}

impl Series {
    /// The median at each post number, with a band from the lower to the upper quartile.
    pub fn of_quartiles(name: &str, style: &str, posts: &[u32], quartiles: &[Quartiles]) -> Self {
        let medians = posts.iter().zip(quartiles).map(|(&post, quartiles)| (post.into(), quartiles.median));
        let band = quartiles.iter().map(|quartiles| (quartiles.lower, quartiles.upper)).collect();
        Self { band, ..Self::new(name, style, medians) }
    }
}
