//! One page that needs no script and no other file.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Table, plot::Plot, ranking::sections, series, tables::details, verdicts::verdicts};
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
                @if failures.is_empty() {
                    @let calls: u64 = report.results.iter().map(|row| row.calls).sum();
                    p.verdict { "All " (calls) " replies were checked, and none was wrong." }
                }
                @for table in &verdicts(report) { (self::table(table)) }
                @for remark in report.remarks() { p.remark { (remark) } }
                (plots("Circuits: projected speed against area", series::areas(report)))
                @for rows in sections(&report.results) {
                    (plots(&format!("Plots: {}", rows[0].case.section()), series::of_section(report, rows)))
                }
                @for table in changes.into_iter().chain(&details(report)) { (self::table(table)) }
                h2 { "What ran" }
                (setup(report))
            }
        }
    };
    page.into_string()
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
