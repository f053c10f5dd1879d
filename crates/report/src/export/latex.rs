//! Tables as LaTeX, in the style of booktabs.

use groundswell_core::printable;

use crate::table::Table;

pub fn table(table: &Table) -> String {
    let line = |cells: Vec<&String>| {
        format!("    {} \\\\\n", Vec::from_iter(cells.into_iter().map(|cell| escaped(cell))).join(" & "))
    };
    let header = line(table.shown.iter().map(|column| &column.heading).collect());
    let rows = 0..table.shown.first().map_or(0, |column| column.cells.len());
    let body = String::from_iter(rows.map(|row| line(table.shown.iter().map(|it| &it.cells[row]).collect())));
    let (name, title, numbers) = (table.name, escaped(&table.title), "r".repeat(table.shown.len() - 1));
    format!(
        r"% Written by Groundswell. It needs \usepackage{{booktabs}}.
\begin{{table}}
  \centering\footnotesize
  \setlength{{\tabcolsep}}{{4pt}}
  \caption{{{title}}}
  \label{{tab:{name}}}
  \begin{{tabular}}{{l{numbers}}}
    \toprule
{header}    \midrule
{body}    \bottomrule
  \end{{tabular}}
\end{{table}}
"
    )
}

fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{character}"),
        // At the start of a row, the line break before it would take these as its arguments.
        '[' | '*' => format!("{{{character}}}"),
        '\\' => r"\textbackslash{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '`' => r"\textasciigrave{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '"' => r#"\string""#.into(),
        '−' => "$-$".into(),
        '–' => "--".into(),
        '’' => "'".into(),
        character if character.is_whitespace() => " ".into(),
        character => character.into(),
    };
    printable(text).chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn commands_stay_text() {
        assert_eq!(
            super::escaped("[#a_b\\input{x}^^5c 5%\n−1"),
            r"{[}\#a\_b\textbackslash{}input\{x\}\textasciicircum{}\textasciicircum{}5c 5\% $-$1"
        );
    }
}
