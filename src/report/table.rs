//! Text in aligned columns.

use std::io;

use super::style::{DIM, PLAIN, Pen, Safe};

/// A column that is empty in every row, and has no heading, takes no room.
pub fn write<const N: usize>(headings: [&str; N], rows: &[[String; N]], pen: &mut Pen) -> io::Result<()> {
    let mut widths = headings.map(str::len);
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = Safe(cell).to_string().chars().count().max(*width);
        }
    }
    pen.line(&[(DIM, &aligned(&headings, &widths))])?;
    for row in rows {
        pen.line(&[(PLAIN, &aligned(row, &widths))])?;
    }
    Ok(())
}

fn aligned(cells: &[impl AsRef<str>], widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, &width) in cells.iter().zip(widths) {
        if width > 0 {
            line += &format!("{:width$}  ", Safe(cell.as_ref()).to_string());
        }
    }
    line.trim_end().to_owned()
}
