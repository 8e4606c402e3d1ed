//! One page that needs no script and no other file.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{
    Table, circuits, over_time,
    plot::Plot,
    ranking::sections,
    series::{self, SeriesKind},
    tables::{self, details, findings, results},
    verdicts::verdicts,
    wide_plot::{TracePlot, WidePlot},
    words::{percent, short_time},
};
use crate::Report;

/// `changes` is a [comparison](super::comparison) with an earlier report, and `failures` say why
/// the run failed, if it did.
pub fn page(report: &Report, changes: Option<&Table>, failures: &[String]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                link rel="icon" href="data:,";
                title { "hashlane bench" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "hashlane bench" }
                @for failure in failures { p.verdict.failed { "Failed: " (failure) } }
                @if failures.is_empty() { p.verdict { (success(report)) } }
                @for table in verdicts(report).iter().chain(&findings(report)) { (self::table(table)) }
                @for scatter in circuits::plots(report) { (wide(&scatter, &scatter.title, html! {})) }
                @for remark in report.remarks() { p.remark { (remark) } }
                @for (row, plots) in over_time::plots(report) {
                    h2 { "Timeline: " (tables::case(row)) }
                    @for plot in &plots { (wide(plot, plot.y_title, trace_legend(plot))) }
                }
                (curves(report, "Plots", &[SeriesKind::Measured, SeriesKind::Projected]))
                @for table in changes.into_iter().chain(&details(report)) { (self::table(table)) }
                (curves(report, "Simulator plots", &[SeriesKind::Simulator]))
                @for table in &results(report, true) { (self::table(table)) }
                h2 { "What ran" }
                (setup(report))
            }
        }
    };
    page.into_string()
}

fn success(report: &Report) -> String {
    let calls: u64 = report.results.iter().map(|row| row.calls).sum();
    let checked = format!("All {calls} replies were checked, and none was wrong.");
    let p99 = report
        .limits
        .max_p99_seconds
        .map(|seconds| format!("a p99 of at most {}", short_time(seconds)));
    let errors = report
        .limits
        .max_error_share
        .map(|share| format!("at most {} of errors", percent(share)));
    match Vec::from_iter(p99.into_iter().chain(errors)).join(" and ") {
        limits if limits.is_empty() => checked,
        limits => format!("Passed: every case had {limits}. {checked}"),
    }
}

fn wide(plot: &impl WidePlot, title: &str, legend: Markup) -> Markup {
    html! {
        @if let Some([wide, narrow]) = plot.svgs() {
            figure.whole {
                figcaption { (title) }
                div.wide role="img" aria-label=(title) { (PreEscaped(wide)) }
                div.narrow role="img" aria-label=(title) { (PreEscaped(narrow)) }
                (legend)
            }
        }
    }
}

fn trace_legend(plot: &TracePlot) -> Markup {
    html! {
        ul.legend {
            @for (label, colour) in plot.legend() { li { span style=(format!("color: {colour}")) { "■" } " " (label) } }
            @if plot.limit.is_some() { li { "- - the limit" } }
            @if !plot.bands.is_empty() { li { span.breach { "■" } " a breach" } }
        }
    }
}

fn curves(report: &Report, title: &str, kinds: &[SeriesKind]) -> Markup {
    html! {
        @for rows in sections(&report.results) {
            (plots(&format!("{title}: {}", rows[0].case.section()), series::of_section(report, rows, kinds)))
        }
    }
}

fn setup(report: &Report) -> Markup {
    let Report {
        generator,
        servers,
        settings,
        ..
    } = report;
    html! {
        dl {
            dt { "Generator" }
            dd { (generator.cpu) ", " (generator.cores) " cores, connections: " (settings.connections) }
            @for server in servers {
                dt { "Server" }
                dd { "hashlane " (server.version) " at " (server.address.as_deref().unwrap_or("the generator's machine")) }
                @for backend in &server.backends {
                    dt { (backend.name) }
                    dd {
                        (backend.kernel) @if backend.simulated { ", simulated" }
                        "; workers × lanes: " (backend.workers) " × " (backend.lanes)
                    }
                }
            }
            dt { "Each case" }
            dd { (settings.repeats) " × " (settings.duration_seconds) " s, each after " (settings.warmup_seconds) " s of warm-up" }
        }
    }
}

fn plots(title: &str, plots: Vec<Plot>) -> Markup {
    let drawn = plots.into_iter().map(Plot::without_zeros);
    let drawn: Vec<_> = drawn.filter_map(|plot| Some((plot.svg()?, plot))).collect();
    html! {
        @if !drawn.is_empty() { h2 { (title) } }
        div.plots {
            @for (svg, plot) in drawn {
                figure {
                    figcaption { (plot.title) }
                    // The plotting library escapes its text.
                    div role="img" aria-label=(plot.title) { (PreEscaped(svg)) }
                    ul.legend {
                        @for line in plot.lines.iter().filter(|line| !line.is_dashed) {
                            li { span style=(format!("color: {}", line.css_colour())) { (line.glyph()) } " " (line.label) }
                        }
                    }
                }
            }
        }
    }
}

fn table(table: &Table) -> Markup {
    html! {
        h2 { (table.title) }
        div.scroll tabindex="0" {
            table {
                thead { tr { @for cell in &table.rows[0] { th scope="col" { (cell) } } } }
                tbody { @for row in &table.rows[1..] { tr { @for cell in row { td { (cell) } } } } }
            }
        }
        @for note in &table.notes { p.note { (note) } }
    }
}
