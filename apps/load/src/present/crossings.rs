//! Where the lead passes from one curve to another.

use super::{
    ranking::{Measure, grouped},
    words::*,
};
use crate::{
    Report,
    report::{CaseRow, Local, Spread},
};

const LOCAL: &str = "hashing locally";

/// One curve's score at one place.
struct Point {
    curve: String,
    x: f64,
    score: Spread,
}

/// As sentences. `rows` share an algorithm and a kind of call.
pub(super) fn find(report: &Report, measure: Measure, rows: &[CaseRow]) -> Vec<String> {
    let point = |row: &CaseRow, x: f64| {
        let curve = row.case.contender();
        let score = measure.score(row)?;
        Some(Point { curve, x, score })
    };
    let mut sentences = Vec::new();
    let one_size = rows.iter().filter(|row| row.case.mix.is_none());
    for rows in grouped(one_size, |row| row.case.load.words()) {
        let points = rows
            .iter()
            .filter_map(|row| point(row, row.case.size_bytes as f64));
        let mut points: Vec<_> = points.collect();
        let place = format!("{}; {}", rows[0].case.section(), rows[0].case.load.words());
        let say = |(after, before, x)| {
            format!(
                "{place}: {after} overtakes {before} at about {}.",
                rough_size(x)
            )
        };
        sentences.extend(changes_of_lead(&points).into_iter().map(say));
        if measure == Measure::Cost {
            points.extend(local_points(report, &rows));
            let of_local = changes_of_lead(&points).into_iter().map(say);
            sentences.extend(of_local.filter(|sentence| sentence.contains(LOCAL)));
        }
    }
    let given_load = rows.iter().filter(|row| row.saturation.is_none());
    for rows in grouped(given_load, |row| row.case.size_words()) {
        let points: Vec<_> = rows
            .iter()
            .filter_map(|row| point(row, row.case.load.level()))
            .collect();
        let case = &rows[0].case;
        let unit = if case.load.rate.is_some() {
            "calls a second"
        } else {
            "calls at once"
        };
        sentences.extend(
            changes_of_lead(&points)
                .into_iter()
                .map(|(after, before, x)| {
                    let place = format!("{}; {}", case.section(), case.size_words());
                    format!(
                        "{place}: {after} overtakes {before} at about {} {unit}.",
                        rough(x)
                    )
                }),
        );
    }
    sentences
}

fn local_points(report: &Report, rows: &[&CaseRow]) -> Vec<Point> {
    let locals = rows.iter().filter_map(|row| report.local_for(&row.case));
    let point = |local: &Local| Point {
        curve: LOCAL.into(),
        x: local.size_bytes as f64,
        score: local.bytes_per_cpu_second,
    };
    locals.map(point).collect()
}

/// Each is the new leader, the old one, and where they cross if both are straight between their
/// points on logarithmic axes. A change that may be noise is left out.
fn changes_of_lead(points: &[Point]) -> Vec<(String, String, f64)> {
    let mut places: Vec<_> = points
        .iter()
        .map(|point| point.x)
        .filter(|&x| x > 0.0)
        .collect();
    places.sort_by(f64::total_cmp);
    places.dedup();
    let at = |x: f64| points.iter().filter(move |point| point.x == x);
    let leader = |x: f64| at(x).max_by(|a, b| a.score.median.total_cmp(&b.score.median));
    let leaders: Vec<_> = places.into_iter().filter_map(leader).collect();
    let lead = |best: &Point, over: &Point| {
        let other = at(best.x).find(|point| point.curve == over.curve)?;
        (!best.score.overlaps(other.score)).then(|| (best.score.median / other.score.median).ln())
    };
    let change = |before: &Point, after: &Point| {
        let lost = lead(before, after)?;
        let won = lead(after, before)?;
        let x = before.x * (after.x / before.x).powf(lost / (lost + won));
        Some((after.curve.clone(), before.curve.clone(), x))
    };
    // Where a new leader is not yet clear of the old one, the next place may tell.
    let mut changes = Vec::new();
    let mut before = leaders.first().copied();
    for after in leaders {
        match before.and_then(|before| change(before, after)) {
            Some(found) => changes.push(found),
            None if before.is_some_and(|earlier| lead(earlier, after).is_some()) => continue,
            None => {}
        }
        before = Some(after);
    }
    changes
}
