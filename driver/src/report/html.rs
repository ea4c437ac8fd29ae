//! The report as one page, with no script and nothing to fetch.

use super::{HEADINGS, Options, Row};
use html_escape::encode_safe as escaped;
use std::path::Path;

const STYLE: &str = "body{font:15px system-ui,sans-serif;margin:2em auto;max-width:68em;padding:0 1em;color:#1c2430}\
    table{border-collapse:collapse;width:100%}td,th{padding:.3em .7em;text-align:left;border-bottom:1px solid #d9dee5}\
    td:nth-child(-n+5),th:nth-child(-n+5){text-align:right;white-space:nowrap}a{color:#1d5fbf}\
    pre{background:#f5f7fa;padding:.7em;overflow-x:auto}pre i{color:#66707d;font-style:normal;user-select:none}\
    mark{background:#ffe9b8;display:inline-block;min-width:100%}svg{max-width:100%}svg text{font-size:12px}";
/// Lines of source that are shown around a nest, and at most of the nest itself.
const MARGIN: usize = 2;
const LONGEST: usize = 80;
const PLOT: [f64; 2] = [640.0, 260.0];

/// Speed against operations for each byte, both on logarithmic scales.
fn roofline(rows: &[Row], options: &Options) -> String {
    let point = |(number, row): (usize, &Row)| Some((number, row.rates()[0]?, row.rates()[1]?));
    let points: Vec<(usize, f64, f64)> = rows.iter().enumerate().filter_map(point).collect();
    if points.is_empty() {
        return "<p>No nest has operations and bytes that could be counted.</p>".into();
    }
    let roof = |given: Option<f64>, best: fn(&(usize, f64, f64)) -> f64| {
        given.filter(|rate| rate.is_normal() && *rate > 0.0).unwrap_or(points.iter().map(best).fold(0.0, f64::max))
    };
    let (peak, bandwidth) = (roof(options.peak_gflops, |point| point.1), roof(options.peak_gbs, |point| point.2));
    let decades = |values: Vec<f64>| {
        let (least, most) = values
            .iter()
            .fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value.log10()), most.max(value.log10())));
        ((least - 0.2).floor() as i32, (most + 0.2).ceil() as i32)
    };
    let across = decades(points.iter().map(|point| point.1 / point.2).chain([peak / bandwidth]).collect());
    let up = decades(points.iter().map(|point| point.1).chain([peak, bandwidth * 10f64.powi(across.0)]).collect());
    let share = |value: f64, (first, last): (i32, i32)| (value.log10() - f64::from(first)) / f64::from(last - first);
    let (x, y) = (|value: f64| PLOT[0] * share(value, across), |value: f64| PLOT[1] * (1.0 - share(value, up)));

    let [width, height] = PLOT;
    let mut svg = format!(
        "<svg role='img' aria-label='Roofline plot' width='730' viewBox='-70 -10 {} {}'>",
        width + 90.0,
        height + 60.0
    );
    for value in (across.0..=across.1).map(|power| 10f64.powi(power)) {
        svg += &format!(
            "<path d='M{0:.1} 0V{height}' stroke='#d9dee5'/><text x='{0:.1}' y='{1}' text-anchor='middle'>{value}</text>",
            x(value),
            height + 16.0
        );
    }
    for value in (up.0..=up.1).map(|power| 10f64.powi(power)) {
        svg += &format!(
            "<path d='M0 {0:.1}H{width}' stroke='#d9dee5'/><text x='-6' y='{0:.1}' dy='4' text-anchor='end'>{value}</text>",
            y(value)
        );
    }
    svg += &format!(
        "<path d='M0 {:.1}L{:.1} {:.1}H{width}' fill='none' stroke='#1c2430' stroke-width='2'/>\
         <text x='{}' y='{}' text-anchor='middle'>Operations for each byte</text>\
         <text transform='rotate(-90)' x='{}' y='-52' text-anchor='middle'>GFLOP/s</text>",
        y(bandwidth * 10f64.powi(across.0)),
        x(peak / bandwidth),
        y(peak),
        width / 2.0,
        height + 38.0,
        -height / 2.0
    );
    for &(number, flops, bytes) in &points {
        svg += &format!(
            "<a href='#n{number}'><circle cx='{0:.1}' cy='{1:.1}' r='5' fill='#1d5fbf'><title>{2}</title></circle>\
             <text x='{0:.1}' y='{1:.1}' dx='7' dy='14'>{3}</text></a>",
            x(flops / bytes),
            y(flops),
            escaped(&rows[number].name),
            number + 1
        );
    }
    let whose = if options.peak_gflops.or(options.peak_gbs).is_some() { "" } else { ", the best rates in this trace" };
    svg + &format!("</svg><p>The roofs are {peak:.1} GFLOP/s and {bandwidth:.1} GB/s{whose}.</p>")
}

fn source(row: &Row) -> String {
    let path = Path::new(row.text("directory")).join(row.text("file_name"));
    let Ok(bytes) = std::fs::read(&path) else {
        return format!("<p>The source '{}' cannot be read.</p>", escaped(&path.to_string_lossy()));
    };
    let [first, last] =
        ["line_begin", "line_end"].map(|field| row.fields[field].as_u64().unwrap_or(0).min(u32::MAX.into()) as usize);
    let shown = first.saturating_sub(MARGIN)..=(last + MARGIN).min(first + LONGEST);
    let line = |(text, number): (&str, usize)| match format!("<i>{number:5}</i>  {}", escaped(text)) {
        line if (first..=last).contains(&number) => format!("<mark>{line}</mark>\n"),
        line => line + "\n",
    };
    let text = String::from_utf8_lossy(&bytes);
    format!(
        "<pre>{}</pre>",
        text.lines().zip(1..).filter(|entry| shown.contains(&entry.1)).map(line).collect::<String>()
    )
}

pub(super) fn page(rows: &[Row], options: &Options) -> String {
    let rows = &rows[..rows.len().min(options.top)];
    let (mut table, mut listings) = (HEADINGS.map(|heading| format!("<th>{heading}</th>")).concat(), String::new());
    for (number, row) in rows.iter().enumerate() {
        let [seconds, runs, flops, bytes, place, done] = row.cells().map(|cell| escaped(&cell).into_owned());
        let rank = number + 1;
        table += &format!(
            "</tr>\n<tr><td>{rank}</td><td>{seconds}</td><td>{runs}</td><td>{flops}</td><td>{bytes}</td><td><a href='#n{number}'>{place}</a></td><td>{done}</td>"
        );
        listings += &format!("<h3 id='n{number}'>{rank}. {place}: {seconds} s</h3>\n<p>{done}</p>\n{}\n", source(row));
    }
    let title = format!("Hot nests of {}", escaped(&options.trace.to_string_lossy()));
    format!(
        "<!doctype html>\n<html lang='en'><meta charset='utf-8'><meta name='viewport' content='width=device-width'>\
         <title>{title}</title><style>{STYLE}</style>\n<h1>{title}</h1>\n<table><tr><th></th>{table}</tr></table>\n\
         <h2>Roofline</h2>\n{}\n<h2>Source</h2>\n{listings}</html>\n",
        roofline(rows, options)
    )
}
