//! Rows in left-aligned columns.

use std::io::{self, Write};

pub fn print(rows: &[Vec<String>]) -> io::Result<()> {
    write(io::stdout().lock(), rows)
}

pub fn write(mut out: impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| {
        // A row's last cell can be as long as it likes.
        let padded = rows.iter().filter(|row| column + 1 < row.len());
        padded
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    for row in rows {
        let cells = row.iter().enumerate();
        let cells = cells.map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        writeln!(out, "{}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}
