//! The plots that take the page's whole width: figures over time, and labelled points.
//!
//! Each is drawn in two sizes, since text that shrinks with a wide picture cannot be read on a phone.

use std::ops::Range;

use plotters::{
    coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged},
    element::DashedPathElement,
    prelude::*,
};

use super::{
    plot::{Area, COLOURS, FONT},
    words::short,
};

const TEXT_PIXELS: i32 = 17;
/// About what a letter of that size takes.
const LETTER_PIXELS: i32 = 8;
const BREACH: RGBColor = RGBColor(253, 226, 226);
/// Offered or p50, answered or p99, and failed.
const TRACE_COLOURS: [RGBColor; 3] = [COLOURS[5], COLOURS[0], COLOURS[1]];

/// What the page needs of either kind.
pub(super) trait WidePlot {
    /// That of the wide picture.
    const HEIGHT: u32;

    fn draw(&self, area: &Area<'_>) -> Option<()>;

    /// The wide picture and the narrow one.
    fn svgs(&self) -> Option<[String; 2]> {
        let svg = |size| {
            let mut svg = String::new();
            self.draw(&SVGBackend::with_string(&mut svg, size).into_drawing_area())?;
            Some(svg)
        };
        Some([
            svg((1300, Self::HEIGHT))?,
            svg((440, Self::HEIGHT.min(400)))?,
        ])
    }
}

/// Figures over time.
pub(super) struct TracePlot {
    pub x_title: &'static str,
    pub y_title: &'static str,
    pub show: fn(f64) -> String,
    pub traces: Vec<Trace>,
    /// The times to shade.
    pub bands: Vec<Range<f64>>,
    pub is_logarithmic: bool,
    /// A value to draw a dashed line at.
    pub limit: Option<f64>,
}

pub(super) struct Trace {
    pub label: &'static str,
    /// One for each second.
    pub values: Vec<Option<f64>>,
}

impl TracePlot {
    /// Each trace's label and colour.
    pub fn legend(&self) -> impl Iterator<Item = (&'static str, String)> {
        let traces = self.traces.iter().zip(TRACE_COLOURS);
        traces.map(|(trace, RGBColor(red, green, blue))| {
            (trace.label, format!("rgb({red}, {green}, {blue})"))
        })
    }

    /// A value's place on the axis.
    fn level(&self, value: f64) -> f64 {
        if self.is_logarithmic {
            value.max(1e-6).log10()
        } else {
            value
        }
    }

    fn levels(&self) -> Option<Range<f64>> {
        let values = self
            .traces
            .iter()
            .flat_map(|trace| trace.values.iter().flatten());
        let levels = values.chain(&self.limit).map(|&value| self.level(value));
        let high = levels.clone().reduce(f64::max)?;
        Some(match self.is_logarithmic {
            true => levels.reduce(f64::min)?.floor()..(high + 0.01).ceil(),
            false => 0.0..(1.08 * high).max(0.01),
        })
    }
}

impl WidePlot for TracePlot {
    const HEIGHT: u32 = 270;

    fn draw(&self, area: &Area<'_>) -> Option<()> {
        let seconds = self.traces.first()?.values.len();
        let levels = self.levels()?;
        let end = seconds as f64;
        let show_level = |level: f64| {
            (self.show)(if self.is_logarithmic {
                10f64.powf(level)
            } else {
                level
            })
        };
        let y = Ticks::new(levels.clone(), 6, self.is_logarithmic);
        let x = Ticks::new(0.0..end, area.dim_in_pixel().0 as usize / 80, true);
        let mut chart = axes(area, [x, y], [self.x_title, self.y_title], &show_level)?;
        let band = |band: &Range<f64>| {
            Rectangle::new(
                [(band.start, levels.start), (band.end.min(end), levels.end)],
                BREACH.mix(0.7).filled(),
            )
        };
        chart.draw_series(self.bands.iter().map(band)).ok()?;
        // With more seconds than pixels, each step is a stroke from its least value to its greatest.
        let step = seconds.div_ceil(area.dim_in_pixel().0 as usize);
        for (index, (trace, colour)) in self.traces.iter().zip(TRACE_COLOURS).enumerate() {
            let corners = trace
                .values
                .chunks(step)
                .enumerate()
                .map(|(place, values)| {
                    let levels = values.iter().flatten().map(|&value| self.level(value));
                    let start = (place * step) as f64;
                    Some([
                        (start, levels.clone().reduce(f64::min)?),
                        (start + values.len() as f64, levels.reduce(f64::max)?),
                    ])
                });
            let corners: Vec<_> = corners.collect();
            // The first is wider, so that it still shows where the second lies on it.
            let style = colour.stroke_width(if index == 0 { 5 } else { 2 });
            let pieces = corners.split(Option::is_none).map(|piece| {
                PathElement::new(
                    Vec::from_iter(piece.iter().flatten().flatten().copied()),
                    style,
                )
            });
            chart.draw_series(pieces).ok()?;
        }
        if let Some(limit) = self.limit {
            let ends = [0.0, end].map(|second| chart.backend_coord(&(second, self.level(limit))));
            area.draw(&DashedPathElement::new(ends, 6, 4, BLACK.stroke_width(1)))
                .ok()?;
        }
        area.present().ok()
    }
}

/// Points with their names beside them, on axes that start at 0.
pub(super) struct Scatter {
    pub title: String,
    pub x_title: &'static str,
    pub y_title: &'static str,
    pub points: Vec<Point>,
}

pub(super) struct Point {
    pub label: String,
    pub x: f64,
    pub y: f64,
    pub is_hollow: bool,
}

/// The pixels that something covers.
struct Frame {
    x: Range<i32>,
    y: Range<i32>,
}

impl Frame {
    fn overlaps(&self, other: &Self) -> bool {
        let meet =
            |one: &Range<i32>, other: &Range<i32>| one.start < other.end && other.start < one.end;
        meet(&self.x, &other.x) && meet(&self.y, &other.y)
    }

    fn holds(&self, other: &Self) -> bool {
        self.x.start <= other.x.start
            && other.x.end <= self.x.end
            && self.y.start <= other.y.start
            && other.y.end <= self.y.end
    }
}

impl WidePlot for Scatter {
    const HEIGHT: u32 = 460;

    fn draw(&self, area: &Area<'_>) -> Option<()> {
        let end = |value: fn(&Point) -> f64| {
            self.points
                .iter()
                .map(value)
                .reduce(f64::max)
                .map(|most| 1.2 * most)
        };
        let x = Ticks::new(
            0.0..end(|point| point.x)?,
            area.dim_in_pixel().0 as usize / 110,
            true,
        );
        let y = Ticks::new(0.0..end(|point| point.y)?, 8, false);
        let chart = axes(area, [x, y], [self.x_title, self.y_title], &short)?;
        let (x, y) = chart.plotting_area().get_pixel_range();
        let inside = Frame { x, y };
        let centres: Vec<_> = self
            .points
            .iter()
            .map(|point| chart.backend_coord(&(point.x, point.y)))
            .collect();
        let mut taken: Vec<_> = centres
            .iter()
            .map(|&(x, y)| Frame {
                x: x - 7..x + 7,
                y: y - 7..y + 7,
            })
            .collect();
        for (point, &(x, y)) in self.points.iter().zip(&centres) {
            let width = LETTER_PIXELS * point.label.chars().count() as i32;
            let frame = place_label((x, y), width, &inside, &taken);
            let near_end = (
                x.clamp(frame.x.start, frame.x.end),
                frame.y.start + TEXT_PIXELS / 2,
            );
            area.draw(&PathElement::new([(x, y), near_end], BLACK.mix(0.4)))
                .ok()?;
            let fill = if point.is_hollow { WHITE } else { COLOURS[0] };
            area.draw(&Circle::new((x, y), 6, fill.filled())).ok()?;
            area.draw(&Circle::new((x, y), 6, COLOURS[0].stroke_width(2)))
                .ok()?;
            area.draw(&Text::new(
                point.label.clone(),
                (frame.x.start + 2, frame.y.start + 2),
                (FONT, TEXT_PIXELS),
            ))
            .ok()?;
            taken.push(frame);
        }
        area.present().ok()
    }
}

/// The nearest place beside a point that is free, or else one that is at least inside.
fn place_label((x, y): (i32, i32), width: i32, inside: &Frame, taken: &[Frame]) -> Frame {
    let centred = (x - width / 2)
        .min(inside.x.end - width)
        .max(inside.x.start);
    let rows = (0..24)
        .flat_map(|row| [row, -row])
        .map(|row| y - TEXT_PIXELS / 2 + row * TEXT_PIXELS);
    let frame = |left, top| Frame {
        x: left..left + width,
        y: top..top + TEXT_PIXELS,
    };
    let mut places =
        rows.flat_map(|top| [x + 12, x - 12 - width, centred].map(|left| frame(left, top)));
    let free = places
        .find(|place| inside.holds(place) && !taken.iter().any(|other| other.overlaps(place)));
    free.unwrap_or_else(|| frame(centred, y - 2 * TEXT_PIXELS))
}

/// A straight axis with round ticks.
struct Ticks {
    range: Range<f64>,
    step: f64,
}

impl Ticks {
    fn new(range: Range<f64>, most: usize, are_whole: bool) -> Self {
        let least = (range.end - range.start) / most as f64;
        let decade = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * decade)
            .into_iter()
            .find(|&step| step >= least);
        let step = step.unwrap_or(10.0 * decade);
        Self {
            range,
            step: if are_whole { step.max(1.0) } else { step },
        }
    }
}

impl Ranged for Ticks {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let share = (value - self.range.start) / (self.range.end - self.range.start);
        start + (share * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = (0..).map(|index| self.range.start + f64::from(index) * self.step);
        let is_wanted = !hint.weight().allow_light_points();
        ticks
            .take_while(|&tick| is_wanted && tick <= self.range.end)
            .collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

fn axes<'a, 'b>(
    area: &'a Area<'b>,
    [x, y]: [Ticks; 2],
    [x_title, y_title]: [&str; 2],
    show_y: &dyn Fn(f64) -> String,
) -> Option<ChartContext<'a, SVGBackend<'b>, Cartesian2d<Ticks, Ticks>>> {
    let mut chart = ChartBuilder::on(area)
        .margin(10)
        .margin_right(24)
        .x_label_area_size(44)
        .y_label_area_size(76)
        .build_cartesian_2d(x, y)
        .ok()?;
    chart
        .configure_mesh()
        .bold_line_style(BLACK.mix(0.12))
        .label_style((FONT, TEXT_PIXELS))
        .x_desc(x_title)
        .y_desc(y_title)
        .x_label_formatter(&|&x| short(x))
        .y_label_formatter(&|&y| show_y(y))
        .draw()
        .ok()?;
    Some(chart)
}
