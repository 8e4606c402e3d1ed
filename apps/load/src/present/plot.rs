//! Draws lines on logarithmic axes, as SVG. The page adds the title and the legend, so that they can wrap.

use plotters::{coord::Shift, element::DashedPathElement, prelude::*};

const SIZE: (u32, u32) = (480, 320);
pub(super) const FONT: &str = "sans-serif";
/// Okabe and Ito's, which colour-blind readers can tell apart.
pub(super) const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
/// Each as the legend shows it, and by its corners. With the colours they tell 24 lines apart.
const MARKERS: [(char, &[(i32, i32)]); 4] = [
    ('■', &[(-4, -4), (4, -4), (4, 4), (-4, 4)]),
    ('▲', &[(0, -6), (5, 4), (-5, 4)]),
    ('◆', &[(0, -6), (6, 0), (0, 6), (-6, 0)]),
    ('▼', &[(0, 6), (5, -4), (-5, -4)]),
];

pub(super) struct Plot {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub lines: Vec<PlotLine>,
}

pub(super) struct Axis {
    pub title: &'static str,
    pub show: fn(f64) -> String,
}

pub(super) struct PlotLine {
    pub label: String,
    /// It picks the colour and the marker. The baseline has none.
    pub number: Option<usize>,
    pub is_dashed: bool,
    pub points: Vec<(f64, f64)>,
}

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

impl Plot {
    /// The axes have no place for them.
    pub fn without_zeros(mut self) -> Self {
        for line in &mut self.lines {
            line.points.retain(|&(x, y)| x > 0.0 && y > 0.0);
            line.points.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        self.lines.retain(|line| !line.points.is_empty());
        self
    }

    /// `None` if it has no point.
    pub fn svg(&self) -> Option<String> {
        let mut svg = String::new();
        self.draw(&SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())?;
        Some(svg)
    }

    fn draw(&self, area: &Area<'_>) -> Option<()> {
        let points = || self.lines.iter().flat_map(|line| &line.points);
        let mut xs: Vec<_> = points().map(|point| point.0).collect();
        xs.sort_by(f64::total_cmp);
        let left = xs.first()? / 1.25;
        let right = xs.last()? * 1.25;
        // Each measured x is a tick, unless its label would touch the last one.
        xs.dedup_by(|x, kept| (*x / *kept).ln() < (right / left).ln() / 6.0);
        let exponents = || points().map(|point| point.1.log10());
        let low = exponents().reduce(f64::min)?.floor() as i32;
        let high = (exponents().reduce(f64::max)?.ceil() as i32).max(low + 1);
        let steps: &[f64] = if high - low > 3 {
            &[1.0]
        } else {
            &[1.0, 2.0, 5.0]
        };
        let decades = (low..high)
            .flat_map(|exponent| steps.iter().map(move |step| step * 10f64.powi(exponent)));
        let ys: Vec<_> = decades.chain([10f64.powi(high)]).collect();

        area.fill(&WHITE).ok()?;
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .margin_right(24)
            .x_label_area_size(44)
            .y_label_area_size(76)
            .build_cartesian_2d(
                (left..right).log_scale().with_key_points(xs),
                (ys[0]..ys[ys.len() - 1]).log_scale().with_key_points(ys),
            )
            .ok()?;
        chart
            .configure_mesh()
            .bold_line_style(BLACK.mix(0.12))
            .label_style((FONT, 17))
            .x_desc(self.x.title)
            .y_desc(self.y.title)
            .x_label_formatter(&|&x| (self.x.show)(x))
            .y_label_formatter(&|&y| (self.y.show)(y))
            .draw()
            .ok()?;
        for line in &self.lines {
            let pixels = line.points.iter().map(|point| chart.backend_coord(point));
            line.draw(area, pixels.collect())?;
        }
        area.present().ok()
    }
}

impl PlotLine {
    pub fn css_colour(&self) -> String {
        let RGBColor(red, green, blue) = self.colour();
        format!("rgb({red}, {green}, {blue})")
    }

    pub fn glyph(&self) -> char {
        self.marker().0
    }

    fn colour(&self) -> RGBColor {
        self.number
            .map_or(BLACK, |number| COLOURS[number % COLOURS.len()])
    }

    fn marker(&self) -> (char, &'static [(i32, i32)]) {
        let number = self.number.unwrap_or_default();
        MARKERS[(number % COLOURS.len() + number / COLOURS.len()) % MARKERS.len()]
    }

    fn draw(&self, area: &Area<'_>, pixels: Vec<(i32, i32)>) -> Option<()> {
        for &(x, y) in &pixels {
            let corners: Vec<_> = self
                .marker()
                .1
                .iter()
                .map(|(dx, dy)| (x + dx, y + dy))
                .collect();
            area.draw(&Polygon::new(corners, self.colour().filled()))
                .ok()?;
        }
        let style = self.colour().stroke_width(2);
        match self.is_dashed {
            true => area.draw(&DashedPathElement::new(pixels, 6, 4, style)).ok(),
            false => area.draw(&PathElement::new(pixels, style)).ok(),
        }
    }
}
